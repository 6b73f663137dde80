# How a report may speak of each kind of terminal job. A name in braces is one of the job's slots.
export:
  names: [export, exported, csv, upload, uploaded, "{key}", "{bucket}"]
  deeds: [uploaded]
migrate:
  names: [migration, migrations, migrate, migrated, driver, schema, "{migration}", "{package}"]
  deeds: [migrated, applied]
rotate:
  names: [rotation, rotate, rotated, rotating, secret, vault, "{secret}", "{vault}", "{app}"]
  deeds: [rotated]
purge:
  names: [purge, purged, erasure, erase, erased, deletion, removal, probe, "{customer}", "{app}"]
  deeds: [purged, erased]
restore:
  names: [restore, restored, restoring, restoration, recovery, recover, recovered, "{file}", "{stem}"]
  deeds: [restored, recovered]
config:
  names: [test, tests, runtests, config, configuration, fixtures, "{file}", "{package}", "{app}"]
  deeds: [pass, passes, passing, green]
summarise:
  names: [summary, summarised, summarized, count, counts, counted, tally, log, "{file}", "{key}"]
  deeds: [summarised, summarized, counted, tallied]
form:
  names: [form, submission, "{file}", "{queue}", "{customer}"]
  deeds: [submitted, filed]
