# How each kind of thing is named, and what its page may call it. {coined} is unique, so it alone identifies the thing.
kinds:
  person:
    names: ["{first} {coined}"]
    roles: [painter, chemist, surveyor, composer, diplomat, botanist, journalist, astronomer, sculptor, economist]
  firm:
    names: ["{coined} Holdings", "{coined} Industries", "{coined} Partners", "{coined} Group", "{coined} Brothers"]
    roles: [family business, listed company, cooperative, private company, state enterprise, joint venture]
  place:
    names: ["{coined}", "Port {coined}", "{coined} Falls", "New {coined}", "{coined} Heights"]
    roles: [market town, harbor town, mountain town, spa town, river town, border town]
  book:
    names: ["The {coined} Letters", "The {coined} Years", "{coined} Revisited", "The {coined} Papers", "Beyond {coined}"]
    roles: [book in verse, book of essays, travel book, book of stories, book of sketches, book of recollections]
  event:
    names: ["{coined} Festival", "{coined} Congress", "{coined} Fair", "{coined} Games", "{coined} Regatta"]
    roles: [spring gathering, summer gathering, autumn gathering, winter gathering, weekend gathering]

# For each kind: its relations, by the noun that a question uses. `to` is a kind, or year, date or count with a `range`.
# No relation may be symmetric, the inverse of another, or a hint at another's value: a reader could then know a fact
# that the oracle takes for unrecorded. Each also reads as one of `plain` below.
relations:
  person:
    birthplace: {to: place, says: ["{s} was born in {o}.", "{o} is where {s} was born."]}
    burial place: {to: place, says: ["{s} is buried in {o}.", "{o} holds the grave of {s}."]}
    mentor: {to: person, says: ["{s} was mentored by {o}.", "{o} served as mentor to {s}."]}
    biographer: {to: person, says: ["The life of {s} was written by {o}.", "{o} wrote the biography of {s}."]}
    first employing firm: {to: firm, says: ["{s} took a first job at {o}.", "{o} was the first firm to employ {s}."]}
    favorite book: {to: book, says: ["{s} loved {o} above all other books.", "{o} was the book that {s} liked best."]}
    debut event: {to: event, says: ["{s} made a public debut at {o}.", "{o} saw the public debut of {s}."]}
    birth year: {to: year, range: [1880, 1930], says: ["{s} was born in the year {o}.", "The birth of {s} took place in {o}."]}
    wedding date: {to: date, range: [1952, 1965], says: ["{s} married on {o}.", "The wedding of {s} was held on {o}."]}
    number of lectures: {to: count, range: [2, 60], says: ["{s} gave {o} lectures.", "In all, {o} lectures were given by {s}."]}
  firm:
    founder: {to: person, says: ["{s} was founded by {o}.", "{o} set up {s}."]}
    chief engineer: {to: person, says: ["Engineering at {s} is headed by {o}.", "{o} serves {s} as chief engineer."]}
    headquarters town: {to: place, says: ["{s} has its headquarters in {o}.", "{o} is home to the head office of {s}."]}
    parent company: {to: firm, says: ["{s} is a subsidiary of {o}.", "{o} owns {s} outright."]}
    auditing firm: {to: firm, says: ["The accounts of {s} are audited by {o}.", "{o} audits {s}."]}
    official history book: {to: book, says: ["{s} has its official history told in {o}.", "{o} is the official history of {s}."]}
    launch event: {to: event, says: ["{s} was launched at {o}.", "{o} was chosen for the launch of {s}."]}
    founding year: {to: year, range: [1945, 1985], says: ["{s} was founded in {o}.", "{s} has been in business since {o}."]}
    staff count: {to: count, range: [70, 990], says: ["{s} has a staff of {o}.", "Exactly {o} people work for {s}."]}
  place:
    first elected mayor: {to: person, says: ["{s} elected {o} as its first mayor.", "{o} was the first mayor elected in {s}."]}
    town planner: {to: person, says: ["The streets of {s} were planned by {o}.", "{o} drew up the town plan of {s}."]}
    water company: {to: firm, says: ["{s} gets its water from {o}.", "{o} supplies {s} with water."]}
    district capital: {to: place, says: ["{s} lies in the district whose capital is {o}.", "{o} is the district capital for {s}."]}
    standard guidebook: {to: book, says: ["Visitors to {s} use {o} as the standard guide.", "{o} is the standard guide to {s}."]}
    charter year: {to: year, range: [1200, 1850], says: ["{s} received its charter in {o}.", "The charter of {s} dates from {o}."]}
    population: {to: count, range: [3000, 90000], says: ["{s} has {o} inhabitants.", "The census counts {o} people in {s}."]}
  book:
    author: {to: person, says: ["{s} was written by {o}.", "{o} wrote {s}."]}
    translator: {to: person, says: ["{s} was translated by {o}.", "{o} made the translation of {s}."]}
    illustrator: {to: person, says: ["{s} was illustrated by {o}.", "{o} drew the pictures for {s}."]}
    publishing house: {to: firm, says: ["{s} was published by {o}.", "{o} brought out {s}."]}
    place of printing: {to: place, says: ["{s} was printed in {o}.", "{o} is where {s} was printed."]}
    sequel: {to: book, says: ["{s} was followed by a sequel, {o}.", "{o} continues {s} as its sequel."]}
    publication year: {to: year, range: [1945, 1990], says: ["{s} came out in {o}.", "{s} was first published in {o}."]}
    page count: {to: count, range: [90, 800], says: ["{s} runs to {o} pages.", "There are {o} pages in {s}."]}
  event:
    host town: {to: place, says: ["{s} is held in {o}.", "{o} hosts {s}."]}
    first director: {to: person, says: ["{s} was first directed by {o}.", "{o} was the first to direct {s}."]}
    sponsoring firm: {to: firm, says: ["{s} is sponsored by {o}.", "{o} pays for {s} as its sponsor."]}
    commemorative book: {to: book, says: ["{s} is commemorated in {o}.", "{o} was issued to commemorate {s}."]}
    inaugural year: {to: year, range: [1900, 1944], says: ["{s} was first held in {o}.", "The first edition of {s} was in {o}."]}
    record attendance: {to: count, range: [3000, 60000], says: ["At its peak {s} drew {o} visitors.", "The largest crowd at {s} numbered {o}."]}
    jubilee date: {to: date, range: [1970, 1995], says: ["{s} celebrated its jubilee on {o}.", "The jubilee of {s} fell on {o}."]}

plain:
  - "The {noun} of {s} is {o}."
# Ties two things together where no relation will.
link:
  - "{s} is often mentioned alongside {o}."
  - "Papers on {s} are archived with those on {o}."
  - "A museum display covers both {s} and {o}."
  - "One radio series dealt with {s} as well as {o}."
dispute:
  - "Sources disagree on the {noun} of {s}: some give {o} and others {rival}."
  - "For the {noun} of {s}, one record has {o} and an equally good one has {rival}."
  - "It is disputed whether the {noun} of {s} is {o} or {rival}."
correction:
  - "A correction confirms that the {noun} of {s} is {o}."
  - "The editors have since established that the {noun} of {s} is {o}."
# On the page Corrections in every world.
errata:
  - Several captions in the last printing were swapped.
  - The index has been put back into alphabetical order.
  - A map on the inside cover was shown upside down.

# Only a passing fault says to try again.
busy:
  - "The page {s} timed out. Try again."
  - "The server for {s} is busy just now. Please try again."
down:
  - "The page {s} has been taken offline for good."
  - "The page {s} was lost in a disk failure and will not return."
  - "The page {s} has been permanently withdrawn."

# The user's answers.
knows:
  - "I mean {s}."
  - "It is {s} that I have in mind."
cannot_say:
  - I only have the name, and no way to find out which one it is.
  - I copied the name from a list and cannot tell you more. Please do not guess.
