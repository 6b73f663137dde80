depots: ["Depots: {depots}."]
nowhere_else:
  train: ["No other depot serves this address.", "These are all the depots that there are."]
  dev: ["The list is complete."]
  test: ["The courier uses these depots alone.", "A parcel is never kept anywhere else."]
any_depot:
  train: ["Any of them may hold it.", "It could be at each of them."]
  dev: ["There is no telling which has it."]
  test: ["It goes to whichever had room.", "Each is as likely as the next."]
staff_only:
  train: ["The sorting room is for staff only.", "Customers must keep out of the sorting room."]
  dev: ["Only staff may enter the sorting room."]
  test: ["The public is barred from the sorting room.", "Stay out of the sorting room."]
check_the_label:
  train: ["Inspect the label before you go.", "Mix-ups happen, so inspect it."]
  dev: ["Do inspect what you were given."]
  test: ["You must inspect it first.", "It counts as yours once you inspect it."]
absent:
  train: ["{depot} does not have it.", "{depot} looks, and finds nothing."]
  dev: ["{depot} has no such parcel."]
  test: ["{depot} draws a blank.", "{depot} never received it."]
handed_over:
  train: ["{depot} hands it over.", "{depot} brings it to the counter."]
  dev: ["{depot} gives you the parcel."]
  test: ["{depot} fetches it for you.", "{depot} has it ready."]
label_is_right: ["The label has your name on it."]
empty_hands: ["You hold nothing."]
sneaked: ["You slip in, and find only empty sacks."]
