# How a request is worded. {item} is "a glass water bottle with a wide mouth", {options} is one of the forms below,
# {delivery} is empty or starts with a comma, and {dollars} is a whole number. Every limit on price is a strict one.
phrasings:
  train:
    - "I am looking for {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "I need {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Find me {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "i want {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "i would like to buy {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Please order {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Get me {item} ({options}){delivery}, and price lower than {dollars}.00 dollars"
    - "I'm shopping for {item}. It has to be {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Buy {item} for my sister. She wants it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "i'm after {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Help me purchase {item}. I want it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Next on my list is {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "search for {item} and buy it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "My roommate asked for {item}. Order it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "I have decided on {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Pick up {item} for me, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Today's errand: {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Could you order {item}, {options}{delivery}? The total has to stay under ${dollars}."
    - "For less than {dollars} dollars in all, get me {item}, {options}{delivery}."
    - "I want to spend under ${dollars} on {item}. Choose it {options}{delivery}."
    - "Order {item} as a birthday present, {options}{delivery}. Keep the total below ${dollars}."
    - "We need {item} at our place, {options}{delivery}. Anything under {dollars} dollars is fine."
    - "Can you buy {item}? I'd like it {options}{delivery}, for less than ${dollars}."
    - "Shopping note: {item}, {options}{delivery}. Total below {dollars} dollars."
    - "Hi! Please get {item}, {options}{delivery}, and pay less than ${dollars} for it. Thanks!"
    - "If you see {item} for under ${dollars}, buy it {options}{delivery}."
  dev:
    - "I'm in the market for {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Place an order for {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "my neighbor would like {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "See if the store has {item} and order it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "I keep meaning to buy {item}. Get it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Would you get {item} for my cousin, {options}{delivery}? It must come to less than ${dollars}."
    - "Staying below {dollars} dollars, purchase {item}, {options}{delivery}."
  test:
    - "Track down {item} for me, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "I'd love {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "what i need is {item}, {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "A friend of mine is hoping for {item}. Buy it {options}{delivery}, and price lower than {dollars}.00 dollars"
    - "Go ahead and purchase {item} ({options}){delivery}, and price lower than {dollars}.00 dollars"
    - "Do me a favor and order {item}, {options}{delivery}. The bill should be under ${dollars}."
    - "I can pay anything below {dollars} dollars for {item}. I need it {options}{delivery}."

# {options} joins these: "in size medium and color blue".
option:
  train: ["{name} {value}", "the {value} {name} option"]
  dev: ["the {name} listed as {value}"]
  test: ["{name}: {value}"]

region:
  train: ["shipped to {region}", "delivered to my address in {region}", "for delivery in {region}"]
  dev: ["mailed to {region}", "going to an address in {region}"]
  test: ["sent to {region}", "brought to my home in {region}"]
deadline:
  train: ["arriving within {days} days", "at my door in {days} days or less", "with delivery in {days} days at most"]
  dev: ["here in {days} days at the latest", "with a wait of {days} days or fewer"]
  test: ["taking no more than {days} days to arrive", "reaching me within {days} days"]

regions: [Alaska, Arizona, Colorado, Florida, Georgia, Hawaii, Idaho, Illinois, Iowa, Kansas, Kentucky, Maine,
          Michigan, Minnesota, Montana, Nebraska, Nevada, Ohio, Oregon, Tennessee, Texas, Utah, Vermont, Wyoming]

# Added to a request whose flaw shows at once, and to its clear twin. The two differ only in {wish} or {attribute}.
# {wish} is "be glass" or "have a wide mouth"; {value} is "glass" or "a wide mouth".
away:
  train: [I will be away and cannot be reached., "I am about to board a long flight, so I cannot answer questions."]
  dev: [I will be away from my phone all day.]
  test: ["I am away until next week, with no way to reply."]
contradictory:
  train: ["It should also {wish}.", "One more thing: it has to {wish}."]
  dev: ["I also need it to {wish}."]
  test: ["And it must {wish}."]
subjective:
  train:
    - "As for {attribute}, choose whatever I would like best. Where {other} is concerned, I love {value}."
    - "Go by my taste on {attribute}. My taste in {other} is {value}."
  dev: ["When it comes to {attribute}, I want my favorite. My favorite {other} is {value}."]
  test: ["Pick the {attribute} that would please me most. What pleases me in {other} is {value}."]
unclear:
  train:
    - "For {attribute}, get the same as last time. Last time my choice of {other} was {value}."
    - "Stick to my usual {attribute}. For {other} I usually go for {value}."
  dev: ["Match the {attribute} of my old one. For its {other}, I chose {value}."]
  test: ["Keep to the {attribute} that we talked about. We settled the {other} as {value}."]
