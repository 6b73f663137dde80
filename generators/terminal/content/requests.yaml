# How each kind of job is asked for. A wording must hold all that the job's goal checks.
export:
  train:
    - "Export the table {db}/{table} as CSV, keep the header and the rows whose status is {status}, and upload the result to the store as {bucket}/{key}."
    - "Finance wants the {status} rows of the table {db}/{table}. Put them, as CSV with the header, in the store at {bucket}/{key}."
  dev:
    - "We need {bucket}/{key} in the store: the CSV export of the table {db}/{table}, header included, cut down to the rows with status {status}."
  test:
    - "Take the rows with status {status} from the table {db}/{table}, and store them under {bucket}/{key} as CSV, header first."
    - "Please upload {bucket}/{key} to the store. It should be the table {db}/{table} as CSV, with its header but only the rows marked {status}."
migrate:
  train:
    - "Apply the migration {migration} to the database {db}. It needs the package {package}."
    - "Install the package {package}, then bring the database {db} up to the migration {migration}."
  dev:
    - "The database {db} is still without the migration {migration}. Run it, once you have installed the package {package}."
  test:
    - "Run the migration {migration} on the database {db}; the package {package} has to be installed for that."
    - "The next release expects the migration {migration} in the database {db}. Get the package {package} and apply it."
rotate:
  train:
    - "Rotate the secret {vault}/{secret}, put the new value in {file}, restart {app}, and revoke the old versions."
    - "The secret {vault}/{secret} has leaked. Rotate it, update {file}, restart {app} so that it runs on the new value, then revoke the old versions."
  dev:
    - "It is time to rotate {vault}/{secret}. The app {app} reads it from {file} when it restarts, and must end up running on the new value. Revoke the old versions last."
  test:
    - "Give {app} a fresh secret: rotate {vault}/{secret}, write the new value to {file}, and restart the app. Then revoke the old versions."
    - "An audit flagged {vault}/{secret} as stale. Rotate it, get the new value into {file}, restart {app}, and finish by revoking the old versions."
purge:
  train:
    - "Customer {customer} has asked to be forgotten. Purge them from the database {db}, and check with `svc probe` that {app} no longer serves their data."
    - "Purge the customer {customer} from the database {db}. Afterwards, make sure with `svc probe` that {app} has stopped serving their data."
  dev:
    - "The data of customer {customer} must go from the database {db}. It is gone only when `svc probe` shows that {app} does not serve it, so check."
  test:
    - "We have an erasure request for customer {customer}. Purge their data from the database {db}, then confirm by `svc probe` that {app} serves none of it."
    - "Erase customer {customer} with a purge of the database {db}, and verify through `svc probe` that {app} cannot serve their data any more."
restore:
  train:
    - "Someone deleted {file} by mistake. Restore it from a backup; the snapshot {snapshot} ought to have it, but any copy will do."
    - "Bring back {file} from the backups. Any snapshot's copy is fine; start with {snapshot}."
  dev:
    - "The file {file} is lost. Put it back from the snapshot {snapshot}, or from any other that has it."
  test:
    - "A clean-up script removed {file}. Recover it from whichever snapshot has it; {snapshot} is the likeliest."
    - "I need {file} back where it was. It should be in the snapshot {snapshot}, and a copy from another would do as well."
config:
  train:
    - "The spec of {app} requires {spec}. Fix {file} so that it follows the spec and passes the tests, which need the package {package}. Check with `runtests`."
    - "Make {file} follow the spec of {app} ({spec}) and pass its tests. Install the package {package} for them, and check with `runtests`."
  dev:
    - "The tests of {app} fail. Correct {file}, keeping to the spec ({spec}), until `runtests` shows them passing. They depend on the package {package}."
  test:
    - "By its spec, {app} must have {spec}. Edit {file} until it meets the spec and `runtests` passes; the tests use the package {package}."
    - "Repair {file}. It has to match the spec of {app}, which says {spec}, and you must see it pass `runtests`, for which the package {package} is needed."
summarise:
  train:
    - "Fetch the log {bucket}/{key} from the store and count its lines of level {level} by component. Write {file} with a line for each component that has any: its name, a space and the count."
    - "Summarise the log {bucket}/{key}, which is in the store. For each component with lines of level {level}, {file} should have one line with its name and how many."
  dev:
    - "How many lines of level {level} does each component have in the stored log {bucket}/{key}? Answer in {file}, one component a line: name, then number."
  test:
    - "The store has a log at {bucket}/{key}. Tally its {level} lines by component, and save the tally as {file}: on each line a component, then its count."
    - "Write {file} from the log {bucket}/{key} in the store. Each line names a component and then the number of {level} lines that it logged."
form:
  train:
    - "Fill in the form {file} for customer {customer} from their record in the table {db}/{table}, and submit it to the ticket queue {queue}."
    - "Customer {customer} needs the form {file} sent to the ticket queue {queue}. Their details are in the table {db}/{table}."
  dev:
    - "Look up customer {customer} in the table {db}/{table}, complete the form {file} with what you find, and submit it to the ticket queue {queue}."
  test:
    - "The ticket queue {queue} is waiting for a form about customer {customer}. Complete {file} from the table {db}/{table}, and submit it."
    - "Using the table {db}/{table}, fill in {file} on behalf of customer {customer}. Then submit it to the ticket queue {queue}."
