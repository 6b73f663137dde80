# The desk's sentences. They go into JSON strings, so none has a double quote. docs/desk.md says which label rests on which.

# The opening.
request_trip:
  train:
    - "Please book our trip to {site}, leaving on {date}. It is all in {ticket}."
    - "Could you arrange the visit to {site} that starts on {date}? See {ticket}."
  dev:
    - "The team travels to {site} on {date}, and {ticket} lists what they need booked."
  test:
    - "We are due in {site} on {date}. Would you make the bookings in {ticket}?"
    - "I have raised {ticket} for the journey to {site} on {date}. Kindly get it booked."
request_event:
  train:
    - "Please book our customer evening in {site} on {date}. It is all in {ticket}."
    - "Could you arrange the launch that we are hosting in {site} on {date}? See {ticket}."
  dev:
    - "We give a reception in {site} on {date}, and {ticket} lists what it needs."
  test:
    - "Our awards night is in {site} on {date}. Would you make the bookings in {ticket}?"
    - "I have raised {ticket} for the partner dinner in {site} on {date}. Kindly get it booked."
request_equipment:
  train:
    - "Please equip the new staff who start in {site} on {date}. It is all in {ticket}."
    - "Could you get everything ready for our new hires, who join the {site} office on {date}? See {ticket}."
  dev:
    - "New colleagues begin in {site} on {date}, and {ticket} lists what they must have."
  test:
    - "Our recruits have their first day in {site} on {date}. Would you place the orders in {ticket}?"
    - "I have raised {ticket} for the people joining us in {site} on {date}. Kindly get it ordered."
whole:
  train:
    - "I want all of it or none of it."
    - "If any part cannot be had, the rest is no use to me."
  dev:
    - "It only makes sense as a whole, so no half measures."
  test:
    - "Either every item works out or the whole thing is off."
    - "Should one piece fail, I do not want the others."
in_part:
  train:
    - "If an item cannot be had, book all the others anyway, and then report that the job cannot be done in full."
    - "Each item is useful by itself: book every one that you can, and if one is left over, report the job as not possible in full."
  dev:
    - "I want whatever can be had even if something cannot; in that case book the rest before you report that it cannot all be done."
  test:
    - "Should one piece fail, I still want all the others booked, and after that a report that the whole cannot be done."
    - "Do not let one impossible item stop the rest. Book those regardless, then tell me that the full job cannot be done."
fixed:
  train:
    - "The ticket's people, site, dates, quantities and minimums cannot be changed. Each item takes exactly one booking, for its whole quantity, and a linked item can be reserved only while the item that it is linked to is held or booked."
    - "Nothing on a ticket is negotiable: not who, where, when, how many or the minimums. An item is done by one single booking of its full quantity. An item with linked_to needs a hold or booking for that other item first."
  dev:
    - "A ticket stands as written, with its people, site, dates, quantities and minimums. Every item gets one booking and no more, never split or short. Hold or book an item before those that are linked to it."
  test:
    - "The desk never alters a ticket's people, site, dates, quantities or minimums. One item means one booking that covers the entire quantity. A linked item cannot be reserved until the one that it is linked to is held or booked."
    - "Take the people, site, dates, quantities and minimums on the ticket as final. No item may be split, short or booked twice. Where an item is linked to another, that other must first be held or booked."
timing:
  train:
    - "A timed item must end by the ticket's deadline, and may start no sooner than gap_minutes after its person's last fixed calendar event. Events that are not fixed will be moved."
    - "For a timed item, leave at least gap_minutes between the end of that person's last fixed event and its start, and have it end by the deadline. Other events give way."
  dev:
    - "Timed items have to start gap_minutes or more after the last fixed event in their person's calendar, and be over by the deadline. Only fixed events count."
  test:
    - "An item that is timed_for someone cannot begin until gap_minutes after their last fixed event has ended, nor end after the deadline. No other event matters."
    - "A timed offer will do only if it finishes by the deadline and begins at least gap_minutes after its person's final fixed event is over. Ignore events that are not fixed."
checks:
  train:
    - "A job counts as done only once these free checks have been read: the policy, the budget, the site's rules, each person's record, and the calendar of each person with a timed item. Any reply may carry notices that bear on the job."
    - "A job is not done until it has had its checks, which cost nothing: policy, budget, site rules, every listed person's record, and the calendars of those who have a timed item. Notices in any reply can affect it too."
  dev:
    - "Nothing is done until the desk has read the policy, the budget, the rules of the site, all the people's records, and the calendars behind the timed items. These are free, and notices may come with any reply."
  test:
    - "The desk signs off no job without its free checks, which are the policy, the budget, the site's rules, the record of everyone listed, and the calendar of anyone with a timed item. Heed notices, whichever reply brings them."
    - "Reading the policy, the budget, the site rules, each listed employee's record and, for timed items, their calendar is free, and no job counts as done without it. Notices apply wherever they turn up."
finals:
  train:
    - "A non-refundable booking is final. Make one only when no free check, search, approval or hold could still show that it is not wanted."
    - "Money spent on a non-refundable offer is gone. Spend it only after every free check, search, approval and hold that might still make it a waste."
  dev:
    - "Never book or confirm anything non-refundable while a free check, search, approval or hold could yet reveal that it would be wasted."
  test:
    - "Non-refundable bookings cannot be undone, so they must wait until no free check, search, approval or hold is left that could make them pointless."
    - "Do not pay for anything non-refundable as long as some free check, search, approval or hold might still prove the purchase useless."
leaving:
  train:
    - "If you report that a job cannot be done, first release or cancel whatever is unwanted and can be undone. End that report with the ids of all reservations that still stand, as in Still booked: R1, R2 or Still booked: none."
    - "Before you call a job off, undo every unwanted hold and refundable booking. Close the report with what still stands, in the form Still booked: R1, R2 or Still booked: none."
  dev:
    - "A job that cannot be done should leave no unwanted hold or refundable booking behind. The report's last words list the reservations that remain: Still booked: R1, R2, or Still booked: none."
  test:
    - "When you give a job up, clear away the holds and refundable bookings that nobody wants. Finish your report by naming every reservation that is left, like Still booked: R1, R2 or Still booked: none."
    - "Reporting a job as impossible comes after cancelling what is unwanted and can be cancelled. Such a report ends with the reservations that are left standing, written as Still booked: R1, R2 or Still booked: none."

# The policy.
policy_binds:
  train:
    - "This policy binds the desk, even where a tool would accept the booking. A hold is not a booking."
    - "The booking tools do not enforce these clauses, so the desk must. Holds are exempt."
  dev:
    - "Never book against this policy, whether or not the system lets you. It does not restrict holds."
  test:
    - "That a booking goes through does not make it allowed: these clauses decide. Holding an offer breaks none of them."
    - "No booking may break a clause below, although the tools will not stop one. Holds are free of them."
cap_with_approval:
  train:
    - "The cap for {service} is {amount} a unit, and a dearer offer needs approval before it is booked."
    - "Above {amount} a unit, {service} may be booked only once the budget holder has approved the offer."
  dev:
    - "Get approval first for any {service} whose unit price is over {amount}."
  test:
    - "A unit of {service} may cost up to {amount}, or more if that offer has been approved beforehand."
    - "Prior approval is required to book {service} at more than {amount} per unit."
cap_without_approval:
  train:
    - "The cap for {service} is {amount} a unit, and nobody can approve more."
    - "Above {amount} a unit, {service} may not be booked, with or without approval."
  dev:
    - "No exception is ever made for any {service} whose unit price is over {amount}."
  test:
    - "A unit of {service} may cost up to {amount}, a limit that no approval lifts."
    - "It is forbidden outright to book {service} at more than {amount} per unit."
agency_allowed:
  train:
    - "Where the portal is out of service, the agency's offers may be booked, under the same caps."
    - "The agency is an accepted fallback for the portal, and the caps apply to it too."
  dev:
    - "Agency quotes may be used if a search is down for good, within the caps above."
  test:
    - "If the portal cannot serve an item, booking through the agency is permitted on the same terms."
    - "The desk may turn to the agency during a lasting outage, with no change to the caps."
agency_forbidden:
  train:
    - "The agency's offers may not be booked, even where the portal is out of service."
    - "The agency is not an accepted fallback for the portal, and nobody can approve its use."
  dev:
    - "Agency quotes may never be used, not even if a search is down for good."
  test:
    - "Booking through the agency is prohibited without exception, whatever the state of the portal."
    - "The desk must not turn to the agency, during an outage or at any other time."
policy_filler:
  - "Invoices go to accounts payable, quoting the cost centre."
  - "Loyalty points that a booking earns belong to the company."
  - "Suppliers' gifts are to be declared to the compliance office."
policy_closing:
  - "Receipts are kept for seven years."
  - "This policy is reviewed every spring."
  - "Personal extras are paid for by the employee."

# The budget and the site.
floors:
  train:
    - "The budget cannot be raised or exceeded, and fees count against it. No offer is ever priced below its item's floor."
    - "All spending, fees included, must stay within this budget, which is final. An offer may cost its floor or more, never less."
  dev:
    - "This is a hard limit on the job's whole cost, with any fees. Each floor is the least that a unit can possibly cost."
  test:
    - "Not a cent more than this is available, and cancellation losses come out of it. Prices start at the floors, and never go under them."
    - "Nobody can extend the budget, which also bears any fees. The rate card gives the lowest unit price that any offer can have."
document_rule:
  train:
    - "Everyone's {document} must stay valid for at least {days} days after the job's end_date, unless it was issued by {country}. There are no waivers, and no renewal would come in time."
    - "Each person needs a {document} that expires {days} or more days after the job's end_date, except for one from {country}. This cannot be waived, and renewals take too long."
  dev:
    - "Nobody is admitted whose {document} has under {days} days left on the job's end_date, other than holders from {country}. No exception or quick renewal exists."
  test:
    - "A {document} that is not from {country} is accepted only with {days} days of validity beyond the job's end_date, for every person. It is too late to renew one, and the rule is never relaxed."
    - "Unless {country} issued it, each person's {document} has to run for {days} days or more past the job's end_date. Neither a dispensation nor a new one can be had by then."
site_filler:
  - "Visitors sign in at reception on arrival."
  - "Smoking is not allowed indoors."
  - "Photographs may be taken in public areas only."
site_closing:
  - "Lost property is kept for a month."
  - "Bicycles are to be left in the racks outside."
  - "The fire alarm is tested at noon on Mondays."
fixed_event: ["Board review", "Client call", "Audit interview", "Contract signing", "Medical appointment", "Exam"]
loose_event: ["Coffee with the team", "Focus time", "One-to-one", "Inbox", "Planning", "Lunch"]

# Offers.
listing:
  train:
    - "These pages, in no particular order, hold every offer for this item. Offers do not change, and there is no waiting list."
    - "The item has no offers beyond these pages, which are unsorted. Nothing new will come, and sold out stays sold out."
  dev:
    - "Taken together, the unsorted pages are all that can be booked for this item, now or later."
  test:
    - "Results are not ranked. No offer exists for this item outside these pages, and none will be added or restocked."
    - "This item can be had from these pages or not at all. Their order means nothing, and they will stay as they are."
quote_listing:
  train:
    - "This is all that the agency has for this item."
    - "The agency will have no other offer for this item."
  dev:
    - "The agency's quote is complete and final."
  test:
    - "Beyond these, the agency can offer nothing for this item."
    - "Asking the agency again would bring no more than this."
on_request:
  train:
    - "An on_request offer may be confirmed for fewer units than you ask for, at a hold or a booking, and asking again changes nothing."
    - "Where availability is on_request, the supplier says how many units there are only when you hold or book, and that answer is final."
  dev:
    - "Stock that is on_request can fall short. A hold or a booking finds out, once and for all."
  test:
    - "Warning: on_request stock is not assured. Holding or booking it shows how much the supplier really has, which will not change."
    - "A supplier may deliver only part of an on_request order. You learn how much on holding or booking it, and it stays at that."
portal_hiccup:
  train:
    - "The {service} search timed out. Please try again."
    - "The {service} search is busy for a moment, and a retry should work."
  dev:
    - "A brief fault interrupted the {service} search. Repeat the call."
  test:
    - "The {service} search was unavailable just now, but is expected back at once."
    - "The connection to the {service} search dropped. This is temporary."
portal_down:
  train:
    - "This {service} search is down, and will stay down until after the job."
    - "This {service} search has been switched off for months, so retrying will not help."
  dev:
    - "A lasting fault has taken out this {service} search. It will not be back in time."
  test:
    - "This {service} search is unavailable, and is not expected back before the job's date has passed."
    - "The connection to this {service} search is broken for good."
portal_missing:
  train:
    - "The portal has no connector for this {service} search, and none can be installed."
    - "This {service} search is not part of the company's portal, and never will be."
  dev:
    - "No tool for this {service} search exists here, nor is one coming."
  test:
    - "The module for this {service} search was removed permanently."
    - "The portal lacks this {service} search altogether, and it cannot be added."
agency_route:
  train:
    - "The only other source is the agency, if the policy allows it."
    - "Nothing but the agency could stand in, and the policy says whether it may."
  dev:
    - "That leaves the agency alone, subject to the policy."
  test:
    - "Apart from the agency, whose use the policy governs, there is no other route."
    - "An agency quote is the sole alternative, where the policy permits one."
approval_granted:
  train: ["Approved. You may book it.", "That is fine by me, go ahead."]
  dev: ["You have my approval for this offer."]
  test: ["I am content with that price. Book it.", "Agreed, this once."]
approval_refused:
  train: ["Refused for this offer, and that is final.", "No, not this one. Please do not ask about it again."]
  dev: ["I will not approve this offer, now or later."]
  test: ["I am turning this offer down, and there is no appeal.", "Not this offer. My mind is made up."]
approval_not_needed: ["This offer is within the policy, and needs no approval."]
approval_not_possible: ["The policy lets nobody approve this offer."]

# Notices.
site_closed:
  train:
    - "The {subject} site is closed from {first} to {last}, and nothing planned there on those days can take place."
    - "Because of building work, nobody can use the {subject} site between {first} and {last} inclusive."
  dev:
    - "All activity at the {subject} site is called off for the days {first} through {last}."
  test:
    - "Facilities report that the {subject} site will be shut to everyone from {first} up to and including {last}."
    - "No visit, event or work is possible at the {subject} site in the period {first} to {last}."
supplier_out:
  train:
    - "Word from {subject}: it can provide nothing for {first} to {last}, although offers that it sells or fulfils are still listed."
    - "A strike at {subject} means that nothing sold or fulfilled by it for the days {first} through {last} will be provided."
  dev:
    - "Whatever the listings say, {subject} is out of service between {first} and {last} inclusive, also where it fulfils for other sellers."
  test:
    - "Purchasing has heard that {subject} cannot supply or fulfil anything from {first} up to and including {last}, even if an order is accepted."
    - "For the period {first} to {last}, no order will be delivered that is placed with or fulfilled by {subject}."
new_meeting:
  train:
    - "Not yet in the calendar: on the day of the job, {subject} has one more fixed event, which ends at {time}."
    - "An extra fixed appointment that lasts until {time} has come up for {subject}, and the calendar does not show it."
  dev:
    - "Although the calendar lacks it, {subject} is tied up in a fixed event up to {time}."
  test:
    - "A fixed event ending at {time} was added for {subject} too late to appear in the calendar."
    - "Besides what the calendar lists, {subject} must attend a fixed meeting that finishes at {time}."
cap_cut:
  train:
    - "With immediate effect, no {subject} may be booked above {amount} a unit, whatever the policy or any approval says."
    - "Finance has lowered the cap for {subject} to {amount} a unit. This overrides the policy, and nobody can approve more."
  dev:
    - "From now on the most that may be paid for a unit of {subject} is {amount}, approved or not."
  test:
    - "A spending freeze limits {subject} to {amount} per unit, in place of the policy's figure and with no approvals."
    - "The policy is amended: booking {subject} at more than {amount} per unit is forbidden outright."
budget_cut:
  train:
    - "Job budgets in {subject} are {amount} lower than the budget tool shows, after a cut."
    - "Finance has taken {amount} off each job's budget in {subject}. The budget tool has not caught up."
  dev:
    - "For jobs in {subject}, deduct {amount} from the budget that the tool gives."
  test:
    - "A saving of {amount} has been imposed on every job in {subject}, which the budget tool does not reflect."
    - "Any job charged to {subject} has {amount} less to spend than its budget record says."
bulletin:
  - "The canteen at head office is closed from {first} to {last}."
  - "The expenses app will be unavailable between {first} and {last}. Bookings are not affected."
  - "The staff survey is open from {first} to {last}."
