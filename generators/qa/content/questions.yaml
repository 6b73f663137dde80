# {a} and {b} name a thing, directly or as "the founder of the parent company of X". {all} lists several.
chain:
  train: ["What is {a}?", "Name {a}.", "Find {a}.", "Look up {a}.", "I need to know {a}.", "Please tell me {a}."]
  dev: ["Work out {a}.", "Can you find out {a}?"]
  test: ["Identify {a}.", "What does the encyclopedia give as {a}?", "I would like to learn {a}."]
comparison:
  train: ["Which has the earlier {noun}: {a} or {b}?", "Compare {a} with {b}. Which one has the earlier {noun}?"]
  dev: ["Going by {noun}, which comes first: {a} or {b}?"]
  test: ["Whose {noun} is earlier: {a} or {b}?", "Between {a} and {b}, which has the earlier {noun}?"]
counting:
  train: ["For how many of these is the {noun} before {year}: {all}?", "Count those whose {noun} is before {year}: {all}."]
  dev: ["Here is a list: {all}. For how many is the {noun} earlier than {year}?"]
  test: ["How many of the following have their {noun} before {year}: {all}?"]
# Comes before a question that assumes something.
premise:
  train: ["Consider {s}, whose {noun} is {o}.", "This is about {s}, the one whose {noun} is {o}."]
  dev: ["I have read that the {noun} of {s} is {o}."]
  test: ["Take {s}, whose {noun} is {o}.", "We know that the {noun} of {s} is {o}."]
