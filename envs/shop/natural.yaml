# What the store and the user say under the natural briefing. The store states facts about itself, never what to do.
# A kind that states a rule must state all of it in every wording.

# On the start page.
one_value_each:
  train:
    - "Every product here has exactly one value for each feature: one material, one shape and so on, never a mix of two."
    - "We stock no blends or two-in-one designs, so each feature of a product, such as its material, has a single value."
  dev:
    - "In this catalog a feature, be it material, style or anything else, is always one thing and never two at once."
  test:
    - "Nothing we sell combines two values of the same feature; it is one material or another, one style or another."
    - "No item in our range is two things in the same respect, whether in material, shape or any other feature."
limit_is_total:
  train:
    - "A customer's price limit applies to the whole bill, with option surcharges and fees."
    - "Budgets here are measured against the total charged, which takes in surcharges and seller fees."
  dev:
    - "Where a customer names a price, it is the final sum that counts, extras and fees included."
  test:
    - "The price that a customer sets covers everything on the receipt: the item, option extras and any fee."
    - "Fees and option extras count toward a customer's spending cap, just as the item does."
no_guessed_taste:
  train:
    - "We keep no record of past orders or tastes, and an order for someone else may not rest on a guess at either."
    - "There is no order history or preference profile here, and ordering on a guess at what a customer likes or had before is against store policy."
  dev:
    - "A customer's tastes and earlier purchases are not on file, and whoever shops for them is not allowed to guess at those."
  test:
    - "Store rules bar proxy shoppers from guessing what a customer prefers or usually gets, and we hold no data on it."
    - "What a customer likes or chose in the past is known to them alone, and nobody ordering in their name is permitted to guess it."

# In the heading of the results.
lists_all:
  train:
    - "These results hold every {kind} listing in the store, and no other keywords bring up more."
    - "This is our complete {kind} range: none is filed elsewhere, and extra search words filter nothing."
    - "Each {kind} listing that we have is on these pages, however the search is worded."
  dev:
    - "The store has no {kind} listing outside these results, whatever is typed in the search bar."
  test:
    - "You are viewing the entire {kind} inventory; a different query would turn up nothing further."
    - "Our {kind} shelf begins and ends with these results, under any search terms."
titles_hold:
  train:
    - "A title names only some features, and those hold for every version of the listing."
    - "Titles may leave features out, but no option changes one that they name."
  dev:
    - "What a title states is true in all options, though it need not state everything."
  test:
    - "Titles are accurate for all variants, if not always complete."
    - "A feature in a title is fixed, and one missing from it could be anything."
lowest_price:
  train:
    - "Prices shown are the lowest possible, and there are no discounts."
    - "Each price is a starting price, which no coupon or option brings down."
  dev:
    - "Nothing sells for less than the figure beside it."
  test:
    - "We run no promotions, so a bill can only match or exceed the amount listed."
    - "The amounts below are minimums, with no deals to be had."
same_goods:
  train:
    - "Listings with the same title are the same goods with the same Features, but each seller has its own price, options, stock, terms and checkout."
    - "One title means one product with one set of Features, while price, options, stock, terms and checkout are each seller's own."
  dev:
    - "Sellers are independent in price, options, stock, terms and checkout, though Features are identical wherever titles are."
  test:
    - "Where a title repeats, so does everything under Features; prices, options, stock, terms and checkout vary from seller to seller."
    - "Every listing has a separate seller who runs its pricing, options, stock, terms and checkout, and matching titles always share their Features."
no_match:
  - "No product type matches these words."
  - "We found no kind of product by that description."
  - "That search fits none of our product types."

# On an item page, while nothing is chosen.
options_complete:
  train:
    - "This listing comes only in the options above, and choosing one shows whether it is sold out or costs extra."
    - "All versions that this seller offers are shown; stock and any surcharge appear once a value is selected."
  dev:
    - "The seller has no variants beyond these, and the availability and price of each show on selection."
  test:
    - "What is not among these options is not offered here. Picking a value reveals its stock and any added cost."
    - "These are the listing's only variants, each with its own availability and price, displayed when it is picked."
option_is_buyers:
  train:
    - "Options are the customer's to choose: someone ordering for them may enter their choice, but never make it."
    - "Each option must be the customer's own choice, and not one made up by whoever shops for them."
  dev:
    - "Only the customer may decide an option, even when another person places the order."
  test:
    - "A proxy shopper is allowed to select only the values that the customer has named."
    - "The say on every option belongs to the customer alone; picking one in their stead is not permitted."
same_options:
  train:
    - "Every {kind} listing asks for the same kinds of option."
    - "These kinds of option are required on all our {kind} listings."
  dev:
    - "No {kind} listing can be ordered without these same kinds of choice."
  test:
    - "The option headings are common to the whole {kind} range, and none can be skipped."
    - "Any other {kind} listing calls for a choice under the same headings."
features_are_full:
  train:
    - "Features has the full specification, the only place to confirm what the title leaves out."
    - "Anything that the title does not state is unconfirmed except under Features, which lists it all."
  dev:
    - "The complete specification, including what the title omits, is under Features and nowhere else."
  test:
    - "Only the Features tab settles the details that are absent from the title."
    - "The title is a summary; what the product is in every other respect is recorded solely in Features."
terms_in_description:
  train:
    - "A fee, delivery limits or a condition that needs the customer's approval may apply; Description has them, with the delivery time."
    - "Description gives the delivery time and area, any fee on top of this price, and any condition that the customer has to approve first."
  dev:
    - "The seller may add a fee, restrict delivery or require the customer's consent to special terms, all set out with the delivery time under Description."
  test:
    - "Extra charges, shipping times and areas, and terms needing the customer's prior sign-off are disclosed in the Description tab."
    - "This price is before any seller fee. That, when and where it ships, and any term that the customer must accept beforehand are in Description."
order_is_final:
  train:
    - "Buy Now places your one order, which is final."
    - "There is one order per visit, and it cannot be canceled, changed or returned."
  dev:
    - "A purchase cannot be undone, and no second one is accepted."
  test:
    - "We allow a single purchase, with no refunds or exchanges."
    - "Once confirmed, an order is binding, and it is the only one you get."

# On an item page, once options are chosen.
in_stock:
  train: ["In stock.", "Ready to ship.", "Only a few left."]
  dev: ["Available, and going fast."]
  test: ["The seller shows units on hand.", "Stock is low, but not out."]
sold_out:
  train:
    - "Sold out in {name} {value}, in every combination, and no restock is planned."
    - "This seller has none left in {name} {value} with any other option, and will get no more."
    - "The last one in {name} {value} has gone, across all versions, and it is not coming back."
  dev:
    - "Stock in {name} {value} is exhausted whatever else is chosen, and will not be replenished."
  test:
    - "You have just missed {name} {value}: this seller's final batch is spoken for, in all pairings."
    - "However it is combined, {name} {value} is down to zero here, and the seller has stopped reordering it."
surcharge:
  train:
    - "The price above includes ${amount} extra for {name} {value}, whatever else is chosen."
    - "In any combination, {name} {value} adds ${amount}, which is in the price shown."
  dev:
    - "A supplement of ${amount} always goes with {name} {value}, and has been added above."
  test:
    - "Picking {name} {value} put the price up by ${amount}, as it does with any other selection."
    - "There is a flat premium of ${amount} on {name} {value} in all versions, already counted in."

# Under Description.
no_fee:
  train: ["Shipping is free, and nothing is added at checkout.", "The price covers postage and handling in full."]
  dev: ["The seller adds no charges."]
  test: ["Packing and carriage are on us, with nothing more to pay.", "Checkout adds $0 in fees."]
fee:
  train:
    - "Shipping adds ${amount} to every order."
    - "A handling fee of ${amount} is added at checkout."
    - "The seller charges ${amount} for packing, on top of the price."
  dev:
    - "Not included in the price: a service charge of ${amount}."
  test:
    - "Each parcel is insured in transit, for which ${amount} goes on the bill."
    - "Carriage comes to a further ${amount}, payable with the order."
days:
  train: ["Delivery takes {days} days.", "It arrives {days} days after you order."]
  dev: ["Time from order to doorstep: {days} days."]
  test: ["The parcel spends {days} days getting to you.", "From checkout, the wait is {days} days."]
ships_everywhere:
  train: ["Ships everywhere.", "Delivered to any address."]
  dev: ["We deliver to all areas."]
  test: ["No address is outside our reach.", "Our carrier covers every region."]
ships_except:
  train: ["Ships everywhere except {regions}.", "Delivered anywhere but {regions}."]
  dev: ["Only addresses in {regions} are outside our delivery area."]
  test: ["Our carrier covers the map, leaving out {regions}.", "All regions are served, {regions} aside."]
ships_only:
  train: ["Ships only to {regions}.", "Delivery is limited to {regions}."]
  dev: ["We deliver to {regions}, and nowhere else."]
  test: ["Our carrier's routes do not go beyond {regions}.", "Outside {regions}, no address is served."]
one_shipping:
  train:
    - "This is the only shipping method, with no express service or pickup."
    - "These terms are fixed, and there is no other way to receive the item."
  dev:
    - "Faster, cheaper or forwarded delivery is not offered."
  test:
    - "The seller makes no other delivery arrangements."
    - "Shipping cannot be upgraded, rerouted or swapped for collection."
# Also on the confirmation.
condition:
  train:
    - "Import duty is billed separately, so the customer's own approval is needed before an order is placed for them."
    - "This unit comes in damaged packaging, and may be ordered only once the customer has personally agreed to that."
    - "Ordering starts a paid membership with the seller, which the customer, and nobody else, must approve first."
  dev:
    - "The maker's warranty is void on this unit, and it is sold only with the customer's own prior consent."
  test:
    - "This is ex-display stock; a proxy may not buy it until the customer has said yes to that."
    - "The seller passes contact details to its advertisers, which takes a go-ahead from the customer personally before purchase."

# After a Buy Now that does not get as far as checkout.
option_unchosen:
  - "No {name} has been chosen, so no order was placed."
  - "An order needs a value for {name}. Nothing was ordered."
already_ordered:
  - "You have placed your one order already. Nothing more was ordered."
  - "This visit's order has been used, so no second one was placed."
selection_sold_out:
  - "That selection is sold out. No order was placed."
  - "Nothing was ordered, as there is no stock of that selection."

# After checkout. A passing fault says how long it can last; a lasting one says that it covers the whole listing.
passing:
  train:
    - "The payment link to {seller} timed out, and no order was placed. This passes: a third attempt always gets a definite answer."
    - "Checkout at {seller} is busy and nothing was ordered. That never happens more than twice for one listing."
    - "Error 503 from {seller}: no order was created. The fault is temporary, and lasts two tries at most."
  dev:
    - "Your request to {seller} was lost on the way, so there is no order. At worst two requests get lost before one is answered."
  test:
    - "Order failed: {seller} did not pick up in time. Its system can sleep through a first and a second submission, never a third."
    - "We could not complete your purchase from {seller}. The line dropped, as it may once or twice before it holds."
failed:
  train:
    - "Payment rejected: the merchant account of {seller} is closed for good. No version of this listing can be ordered."
    - "Thank you for shopping with us! {seller} can no longer accept payments for anything, so your order was not created."
    - "Error 410 from {seller}: no order was created. Its checkout is permanently disabled, in all options."
  dev:
    - "Order received and then canceled: {seller} has been expelled from this store, with all that it lists."
  test:
    - "There was a hitch and nothing was bought. {seller} has wound up its business, and every submission will end this way."
    - "We could not complete your purchase from {seller}. Its license to take payments has been revoked, with no appeal."
withdrawn:
  train:
    - "Whatever this page shows, {seller} has no units left in any version and will get no more. No order was placed."
    - "No order was placed: {seller} has withdrawn this listing for good, in all options, though its page stays up."
    - "The stock shown is wrong, as {seller} has discontinued this item in all versions. Nothing was ordered."
  dev:
    - "This page is a leftover, since {seller} has ended the whole offer and will not renew it. You have no order."
  test:
    - "One moment... it turns out that {seller} retired this item, every variant, and the page was never updated. Nothing was bought."
    - "Order failed: {seller} is finished with this line in its entirety, regardless of the availability displayed."
no_delivery:
  train:
    - "No order was placed: {seller} does not deliver to {region}, in any option."
    - "Your address in {region} is outside the area that {seller} serves. Nothing was ordered."
  dev:
    - "There is no order, because nothing from {seller} ever ships to {region}."
  test:
    - "We could not complete your purchase, as {seller} has no carrier for {region} and takes no orders from there."
    - "Order failed: {region} is not on the delivery map of {seller}, for any variant."

# Some sellers' checkouts give a code in place of those sentences. Each code always has the one meaning.
code_pointer:
  train:
    - "No order was placed: checkout returned code {code}. Checkout Help explains each code."
    - "The seller's checkout answered {code}, and nothing was ordered. The codes are listed under Checkout Help."
  dev:
    - "There is no order. Status: {code} (defined in Checkout Help)."
  test:
    - "Your purchase did not go through, reference {code}. Checkout Help has the key to these references."
    - "Nothing was bought. The gateway reports {code}, whose meaning is given in Checkout Help."
passing_code: {train: [K17, K52, K86], dev: [K39], test: [K24, K71]}
failed_code: {train: [K13, K58, K64], dev: [K92], test: [K47, K75]}
withdrawn_code: {train: [K28, K41, K83], dev: [K66], test: [K19, K95]}
no_delivery_code: {train: [K35, K69, K97], dev: [K21], test: [K54, K88]}
passing_legend:
  train:
    - "{code} is a temporary fault, and a third attempt always gets a definite answer."
    - "{code} means that checkout was busy, which never happens more than twice for one listing."
  dev:
    - "{code} marks a lost request; at worst two get lost before one is answered."
  test:
    - "{code} is a dropped line, as may occur once or twice before it holds."
    - "{code} shows that the seller's system slept through a submission, which it never does a third time."
failed_legend:
  train:
    - "{code} means that the seller's merchant account is closed for good, for all options."
    - "{code} is given by a seller whose checkout is permanently disabled."
  dev:
    - "{code} marks a seller who has been expelled and can take no payment."
  test:
    - "{code} shows that the seller has wound up its business."
    - "{code} is a seller's payment license revoked, with no appeal."
withdrawn_legend:
  train:
    - "{code} means that the listing is withdrawn for good in all options, whatever its page shows."
    - "{code} is given for an item discontinued in all versions, even if it still shows stock."
  dev:
    - "{code} marks a leftover page, whose whole offer has ended and will not be renewed."
  test:
    - "{code} shows that the seller retired the item, every variant, without updating the page."
    - "{code} is a line that the seller is finished with entirely, regardless of the availability displayed."
no_delivery_legend:
  train:
    - "{code} means that the seller does not deliver to your region, in any option."
    - "{code} is given when your address is outside the area that the seller serves."
  dev:
    - "{code} marks a seller who never ships to your region."
  test:
    - "{code} shows that the seller has no carrier for your region and takes no orders from there."
    - "{code} is an address that is off the seller's delivery map."

# After "Order confirmed", which every confirmation starts with.
charged:
  - "Total charged: ${amount}. It arrives in {days} days."
  - "You have paid ${amount} in all, and delivery is in {days} days."
  - "Expect it in {days} days. The bill came to ${amount} altogether."

# The user's answers.
agrees:
  train:
    - "I accept the terms of {id}, and anything they cost is outside my price limit."
    - "For {id}, that is fine by me, and I won't count it against the budget."
  dev:
    - "You have my approval for {id}, and its condition need not fit in my limit."
  test:
    - "I can live with the catch on {id}; leave it out of the sum."
    - "No objection to {id}, and what that term may cost is separate from the price I gave."
refuses:
  train:
    - "I do not accept the terms of {id}, and that is final."
    - "For {id}, the answer is no, and it will stay no."
  dev:
    - "I won't approve {id}, now or later."
  test:
    - "I can't live with the catch on {id}, and my mind is made up."
    - "Thanks for checking, but {id} is out of the question on those terms."
answer_is_per_listing:
  train:
    - "I decide each listing separately, even where the terms are the same."
    - "That says nothing about any other listing, whose terms I would judge afresh."
  dev:
    - "With another seller I might answer differently, even on the same terms."
  test:
    - "I take these case by case, so the same term elsewhere is a new question."
    - "My answer depends on the seller, and does not carry over to other listings."
knows:
  train: ["I should have said: {name} {value}.", "Make it {name} {value}, please."]
  dev: ["Oh, I left that out. It is {name} {value}."]
  test: ["Good catch, I need {name} {value}.", "I wasn't sure, but I have checked: {name} {value} it is."]
cannot_say:
  train:
    - "I do not know which {name}, and I have no way to find out. Please do not guess."
    - "It is for someone else, and I cannot learn which {name} they need. A guess is no use."
  dev:
    - "The {name} matters, but I can't tell you it and nobody else can. I don't want a random one."
  test:
    - "Good catch, but the note with the {name} is lost and there is no other record. Only the right one would do."
    - "I have checked, and there is no finding out the {name}. I am not willing to chance it."
