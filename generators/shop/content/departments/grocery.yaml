department: grocery
types:
  - name: coffee beans
    unit: bag
    split: train
    synonyms: [whole bean coffee, roasted coffee, coffeebeans]
    price: [9, 38]
    attributes:
      caffeine: [decaf, full-caffeine]
      roast: [light-roast, medium-roast, dark-roast]
      origin: [Colombian, Ethiopian, Brazilian, Guatemalan, Kenyan]
      closure: [with a zip closure, with a tin-tie closure]
    options:
      weight: [8 oz, 12 oz, 16 oz, 32 oz]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - Grind just before brewing for the best cup.
      - Roasted and ready for your grinder.
      - Store somewhere cool and dry and brew it your way.
    reviews:
      - The kitchen smells wonderful when I grind these.
      - I get a consistently good cup from them.
      - It took a few tries to find the right grind setting.
      - They lost some aroma a few weeks after opening.
  - name: herbal tea
    unit: tin
    split: train
    synonyms: [tisane, herbal infusion, herb tea]
    price: [5, 26]
    attributes:
      form: [loose-leaf, bagged]
      origin: [Egyptian-grown, American-grown, Polish-grown]
      herb: [pure chamomile, pure peppermint, pure lemon balm, pure nettle]
      lid: [with a hinged lid, with a screw-on lid, with a sliding lid]
    options:
      weight: [2 oz, 4 oz, 6 oz, 8 oz]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - Add hot water and give it five quiet minutes.
      - Good steaming hot or poured over ice.
      - A cup to go with a book and a comfortable chair.
    reviews:
      - It has become my favorite evening ritual.
      - I like it just as it is with nothing added.
      - It needs a long steep to get much flavor.
      - Pleasant, though it smells stronger than it tastes.
  - name: olive oil
    unit: bottle
    split: train
    synonyms: [oliveoil, olive cooking oil]
    price: [8, 48]
    attributes:
      intensity: [mild, robust]
      filtering: [filtered, unfiltered]
      origin: [Italian, Spanish, Greek, Tunisian, Californian]
      closure: [with a screw cap, with a cork stopper]
    options:
      volume: [250 ml, 500 ml, 750 ml, 1 liter]
      pack size: [1 pack, 2 pack, 3 pack, 6 pack]
    blurbs:
      - For dressings, roasting and a final drizzle at the table.
      - The first thing into the pan on most nights.
      - Keep it away from heat and light and use it often.
    reviews:
      - It makes a very good vinaigrette.
      - We finished a whole loaf just dipping bread in it.
      - There is always a drip down the side after I pour.
      - It was fine, though not quite to my husband's taste.
  - name: pasta
    unit: box
    split: train
    synonyms: [dried pasta, dry pasta, noodles]
    price: [5, 20]
    attributes:
      origin: [Italian-made, American-made, Canadian-made]
      base: [durum wheat, chickpea, red lentil, corn]
      shape: [penne, fusilli, spaghetti, farfalle, rigatoni]
      sauce: [with a pesto sauce packet, with a marinara sauce packet, with an alfredo sauce packet]
    options:
      weight: [8 oz, 12 oz, 16 oz, 32 oz]
      pack size: [1 pack, 2 pack, 4 pack, 6 pack]
    blurbs:
      - Dinner starts with a pot of boiling water.
      - A pantry standby for busy weeknights.
      - Cook until just tender, drain and serve right away.
    reviews:
      - The kids cleared their plates and asked for more.
      - It reheated well for lunch the next day.
      - It sticks together unless you stir early on.
      - Mine needed a minute longer than the directions say.
  - name: chocolate bar
    split: train
    synonyms: [candy bar, bar of chocolate, chocolate slab, choc bar]
    price: [5, 20]
    attributes:
      shape: [rectangular, round, triangular]
      origin: [Swiss-made, Belgian-made, French-made, American-made]
      chocolate: [dark, milk, white]
      filling: [with a caramel center, with a mint cream center, with a raspberry center, with a marzipan center]
    options:
      weight: [2 oz, 3 oz, 5 oz, 8 oz]
      pack size: [1 pack, 2 pack, 3 pack, 6 pack]
    blurbs:
      - Break off a piece and let it melt slowly.
      - A small treat for the end of a long day.
      - Good for sharing, if you are so inclined.
    reviews:
      - I meant to make it last the week and failed.
      - It went down very well as a thank-you gift.
      - A little too rich for me to eat much at once.
      - It never breaks where I want it to.
  - name: granola
    unit: bag
    split: train
    synonyms: [granola cereal, breakfast granola, toasted muesli]
    price: [5, 22]
    attributes:
      texture: [crunchy, soft-baked]
      sweetness: [sweetened, unsweetened]
      base: [oat-based, grain-free]
      closure: [with a zip closure, with a tin-tie closure]
    options:
      flavor: [cinnamon, vanilla, cocoa, ginger, coconut, blueberry]
      weight: [8 oz, 12 oz, 16 oz, 24 oz, 32 oz]
    blurbs:
      - Pour on milk or spoon it over yogurt.
      - Breakfast that is ready as soon as you find a bowl.
      - Just as good by the handful in the afternoon.
    reviews:
      - It keeps me going until lunch.
      - I sprinkle it on baked apples and everyone loves it.
      - The last serving is mostly crumbs.
      - The suggested portion is far less than I actually eat.
  - name: honey
    unit: jar
    split: train
    synonyms: [bee honey, table honey, hunny]
    price: [7, 36]
    attributes:
      processing: [raw, pasteurized]
      texture: [creamed, runny]
      flower: [clover, buckwheat, acacia, orange blossom]
      lid: [with a metal lid, with a plastic lid, with a wooden lid]
    options:
      weight: [8 oz, 12 oz, 16 oz, 24 oz, 32 oz]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - A spoonful sweetens tea, toast or oatmeal.
      - Made by bees and best kept at room temperature.
      - Useful in baking, glazes and dressings.
    reviews:
      - Lovely on warm biscuits.
      - I have stopped putting sugar in my tea.
      - The rim gets sticky no matter how careful I am.
      - A bit sweeter than I expected.
  - name: hot sauce
    unit: bottle
    split: train
    synonyms: [chili sauce, chilli sauce, pepper sauce, hotsauce]
    price: [5, 22]
    attributes:
      heat: [mild, medium-heat, extra-spicy]
      texture: [smooth, chunky]
      color: [red, green, yellow]
      cap: [with a metal cap, with a plastic cap, with a wooden cap]
    options:
      volume: [5 fl oz, 8 fl oz, 12 fl oz, 16 fl oz]
      pack size: [1 pack, 2 pack, 3 pack, 6 pack]
    blurbs:
      - Wakes up eggs, tacos and leftovers.
      - Leave it on the table and let everyone add their own.
      - Shake well and season to taste.
    reviews:
      - I have been putting it on nearly everything.
      - You can really taste the peppers.
      - It separates a little when it sits in the fridge.
      - Slightly saltier than I would like.
  - name: rice
    unit: bag
    split: dev
    synonyms: [dry rice, uncooked rice, rice grains]
    price: [5, 30]
    attributes:
      origin: [American-grown, Thai-grown, Indian-grown, Italian-grown]
      grain: [long-grain, medium-grain, short-grain]
      color: [white, brown, black, red]
      closure: [with a zip closure, with a drawstring closure]
    options:
      weight: [1 lb, 2 lb, 5 lb, 10 lb]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - The base for curries, stews and stir-fries.
      - Rinse, simmer and let it rest before serving.
      - A staple that goes with almost any dinner.
    reviews:
      - It cooks evenly every time.
      - I make a big pot on Sunday and eat it all week.
      - I had to adjust the water from what the directions say.
      - It catches on the bottom of the pot if I look away.
  - name: crackers
    unit: box
    split: dev
    synonyms: [savory biscuits, savoury biscuits, snack crackers, biscuits for cheese]
    price: [5, 18]
    attributes:
      shape: [round, square, triangular, hexagonal]
      salt: [salted, unsalted]
      flour: [wheat-based, corn-based, almond-based]
      edges: [with scalloped edges, with smooth edges]
    options:
      flavor: [rosemary, black pepper, garlic, sesame, onion, tomato]
      weight: [4 oz, 6 oz, 9 oz, 12 oz, 16 oz]
    blurbs:
      - Something to put under the cheese or beside the soup.
      - Set them out with a dip when friends drop by.
      - A crisp bite for the gap between meals.
    reviews:
      - They were the first thing to go at our party.
      - They hold a topping without falling apart.
      - They go stale quickly once opened.
      - I end up with crumbs all over my desk.
  - name: protein powder
    unit: tub
    split: test
    synonyms: [protein shake mix, protein supplement, protein mix]
    price: [18, 75]
    attributes:
      sweetness: [sweetened, unsweetened]
      caffeine: [caffeinated, caffeine-free]
      source: [pure whey, pure pea, pure soy, pure egg white]
      lid: [with a screw-on lid, with a snap-on lid]
    options:
      flavor: [vanilla, chocolate, strawberry, banana, cinnamon]
      weight: [1 lb, 2 lb, 3 lb, 5 lb]
    blurbs:
      - Shake it with water or milk after a workout.
      - An easy way to add protein to smoothies and oatmeal.
      - Measure, mix and get on with your day.
    reviews:
      - It makes hitting my daily target much easier.
      - Works well stirred into pancake batter.
      - It clumps if I only use a spoon.
      - Some always ends up on the counter when I measure it.
  - name: nut butter
    unit: jar
    split: test
    synonyms: [nut spread, nutbutter, nut paste]
    price: [6, 26]
    attributes:
      texture: [smooth, crunchy]
      salt: [salted, unsalted]
      nut: [with peanuts, with almonds, with cashews, with hazelnuts]
      lid: [with a metal lid, with a plastic lid]
    options:
      weight: [8 oz, 12 oz, 16 oz, 26 oz]
      pack size: [1 pack, 2 pack, 3 pack, 6 pack]
    blurbs:
      - Spread it on toast or scoop it up with apple slices.
      - At home in sandwiches, sauces and cookie dough.
      - A spoonful makes a quick snack.
    reviews:
      - I keep eating it straight off the spoon.
      - It has improved my morning oatmeal no end.
      - It is hard to spread straight from the fridge.
      - Scraping out the last of it is a messy job.
