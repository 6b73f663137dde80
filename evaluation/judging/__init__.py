"""Having a model read what agents said against what they did. Nothing here changes a verdict."""
