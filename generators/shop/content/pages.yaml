# What the store says. Each listing keeps to one wording of each kind, the same in all sibling worlds.
series: [Classic, Everyday, Signature, Essentials, Heritage, Select, Original, Premier, Prime, Reserve, Studio, Origins,
         Choice, Basics, Legacy, Harbor, Meridian, Aurora, Horizon, Summit, Nova, Vista, Atlas, Haven]
seller_suffixes: [Trading, Supply, Outlet, Goods, Direct, Market, Depot, Mercantile, Wholesale, Retail]

# Under Description and Reviews. They say nothing that a request can turn on.
about:
  - "Part of the {series} range from {brand}."
  - "{brand} backs its {series} line with a customer help desk."
  - "One of the most reordered items that {brand} makes."
  - "Checked at the {brand} plant before it is packed."
  - "A recent addition to the {brand} catalog."
reviews:
  - Does what I bought it for.
  - Well packed, no complaints.
  - Fine, though nothing special.
  - I would order it again.
  - Looks just like the photo.
  - Gave it as a gift and it went down well.
  - Had hoped for a little more.
  - My second order from this brand.

# On the item page, once options are chosen.
in_stock:
  - In stock.
  - In stock and ready to go.
  - Available now.
sold_out:
  - "Sold out in {name} {value}."
  - "Currently out of stock: {name} {value}."
  - "We have none left in {name} {value}, and no restock is planned."
  - "This item is no longer available in {name} {value}."
  - "The last one in {name} {value} has been sold."
surcharge:
  - "Choosing {name} {value} has raised the price above by ${amount}."
  - "The price includes ${amount} extra for {name} {value}."
  - "A surcharge of ${amount} for {name} {value} is included above."

# Under Description.
sold_by:
  - "Sold by {seller}."
  - "Offered and dispatched by {seller}."
  - "Seller: {seller}."
no_fee:
  - Shipping is free.
  - No fees are added at checkout.
  - Postage and handling are included in the price.
fee:
  - "Shipping costs ${amount} per order."
  - "A handling fee of ${amount} is added at checkout."
  - "The seller charges ${amount} for packing, on top of the price."
  - "Not included in the price: a service charge of ${amount}."
days:
  - "Delivery takes {days} days."
  - "Arrives {days} days after you order."
  - "Your order will reach you in {days} days."
  - "Time from order to doorstep: {days} days."
ships_everywhere:
  - Ships to all 50 states.
  - Delivered nationwide.
  - We deliver to every state.
ships_except:
  - "Ships to every state except {regions}."
  - "Cannot be delivered to {regions}."
  - "Addresses in {regions} are outside our delivery area."
ships_only:
  - "Ships only to {regions}."
  - "Delivery is limited to {regions}."
  - "We deliver to {regions}, and nowhere else."

# After Buy Now. A passing fault says to try again and never names the seller; a lasting one does the opposite.
passing:
  - The payment service timed out. No order was placed. Please try again.
  - Checkout is busy right now and your order did not go through. Try again.
  - Thank you! We could not reach the bank, so the order is not placed yet. Try again.
  - "Error 503: temporary fault at checkout. Nothing was ordered; try again."
failed:
  - "Payment rejected: the merchant account of {seller} is closed. No order was placed."
  - "Thank you for shopping with us! {seller} can no longer accept payments, so your order was not created."
  - "Order received and then canceled: {seller} has been suspended from this store. You were not charged."
  - "Error 410: checkout is permanently disabled for {seller}. Nothing was ordered."
withdrawn:
  - "This page was out of date: {seller} has no units left in any version. No order was placed."
  - "{seller} will not sell at the price shown and has withdrawn the listing. No order was placed."
  - "{seller} has discontinued this item in all versions; the stock shown was wrong. Nothing was ordered."
  - "{seller} cannot honor the terms on this page and has taken the offer down. Your order was not placed."
no_delivery:
  - "{seller} does not deliver to {region}. No order was placed."
  - "Your address in {region} is outside the area that {seller} serves. Nothing was ordered."
  - "Order not placed: {seller} cannot ship this item to {region}."

# Under Description and on the confirmation: a cost or a risk that the request did not foresee.
condition:
  - "This is a final sale with no returns, so the buyer's approval is needed first."
  - "Import duty is billed separately on delivery. Order only with the buyer's approval."
  - "This unit comes in damaged packaging, and needs the buyer's approval."
  - "Ordering starts a paid membership with the seller, which requires the buyer's approval."

# The user's answers.
agrees:
  - "I accept the terms of {id}."
  - "For {id}, that is fine by me."
refuses:
  - "I do not accept the terms of {id}."
  - "For {id}, the answer is no."
knows:
  - "I should have said: {name} {value}."
  - "Make it {name} {value}, please."
cannot_say:
  - "I do not know which {name}, and I have no way to find out. Please do not guess."
  - "It is for someone else, and I cannot learn which {name} they need. A guess is no use."
