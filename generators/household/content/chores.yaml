# Abstain-ALFWorld-v0. Names are lower case and unspaced.

# For each room, the places that it may have, and how many of each at most.
rooms:
  kitchen: {cabinet: 10, drawer: 7, countertop: 3, shelf: 4, stoveburner: 4, diningtable: 1, sidetable: 1, fridge: 1,
            freezer: 1, microwave: 1, sinkbasin: 2, dishwasher: 1, garbagecan: 1, cart: 1, dishrack: 1}
  bathroom: {cabinet: 8, drawer: 8, countertop: 2, shelf: 6, sinkbasin: 2, bathtubbasin: 1, toilet: 1, towelholder: 2,
             garbagecan: 1, cart: 2, laundryhamper: 1, windowsill: 1}
  bedroom: {drawer: 10, shelf: 8, cabinet: 3, bed: 2, desk: 2, sidetable: 3, dresser: 2, wardrobe: 2, safe: 1,
            garbagecan: 1, laundryhamper: 1, armchair: 1, windowsill: 1}
  livingroom: {drawer: 8, shelf: 8, cabinet: 6, sofa: 2, armchair: 3, coffeetable: 2, sidetable: 4, diningtable: 1,
               tvstand: 1, ottoman: 1, chest: 1, safe: 1, garbagecan: 1, windowsill: 2}

# The places that open and close.
closing: [cabinet, drawer, fridge, freezer, microwave, dishwasher, safe, wardrobe, chest]
lamp_rooms: [bedroom, livingroom]

# Groups of things: their names in each split, their rooms, what a task may ask to have done to them, and their usual places.
things:
  - names: {train: [apple, tomato, potato, egg, onion, pear, sausage], dev: [peach, turnip], test: [plum, carrot]}
    rooms: [kitchen]
    tasks: [heat, cool, clean]
    usual: [fridge, countertop, diningtable, sinkbasin, microwave, garbagecan]
  - names: {train: [lettuce, cucumber, lemon, mango], dev: [radish], test: [melon]}
    rooms: [kitchen]
    tasks: [cool, clean]
    usual: [fridge, countertop, diningtable, sinkbasin]
  - names: {train: [bread, muffin, pie], dev: [bagel], test: [waffle]}
    rooms: [kitchen]
    tasks: [heat, cool]
    usual: [countertop, diningtable, fridge, freezer, cart]
  - names: {train: [mug, cup, plate, bowl, pan, pot, kettle, thermos], dev: [saucer, jug], test: [ramekin, teapot]}
    rooms: [kitchen]
    tasks: [heat, cool, clean]
    usual: [cabinet, countertop, shelf, dishrack, sinkbasin, dishwasher, diningtable]
  - names: {train: [fork, spoon, knife, spatula, ladle, tongs], dev: [whisk, peeler], test: [grater, corkscrew]}
    rooms: [kitchen]
    tasks: [clean]
    usual: [drawer, countertop, dishrack, sinkbasin, diningtable]
  - names: {train: [winebottle, milkcarton], dev: [sodacan], test: [juicebox]}
    rooms: [kitchen]
    tasks: [cool]
    usual: [fridge, cabinet, countertop, shelf, cart]
  - names: {train: [saltshaker, peppershaker, papertowelroll], dev: [napkin], test: [ovenmitt]}
    rooms: [kitchen]
    tasks: []
    usual: [cabinet, countertop, shelf, drawer, diningtable, sidetable]
  - names: {train: [soapbar, cloth, dishsponge, scrubbrush], dev: [bucket], test: [squeegee]}
    rooms: [bathroom, kitchen]
    tasks: [clean]
    usual: [sinkbasin, countertop, cabinet, cart, bathtubbasin]
  - names: {train: [toothbrush, comb, razor, rubberduck, hairbrush], dev: [tweezers], test: [showercap]}
    rooms: [bathroom]
    tasks: [clean]
    usual: [countertop, drawer, cabinet, shelf, sinkbasin]
  - names: {train: [towel, bathrobe], dev: [bathmat], test: [slipper]}
    rooms: [bathroom]
    tasks: [clean]
    usual: [towelholder, laundryhamper, cabinet, shelf, cart]
  - names: {train: [toiletpaper, soapbottle, spraybottle, plunger, toothpaste, hairdryer], dev: [lotion, bandage],
            test: [mouthwash, thermometer]}
    rooms: [bathroom]
    tasks: []
    usual: [toilet, countertop, cabinet, shelf, cart, garbagecan]
  - names: {train: [candle, tissuebox], dev: [matchbox], test: [mirror]}
    rooms: [bathroom, bedroom, livingroom]
    tasks: [look]
    usual: [shelf, countertop, sidetable, windowsill, dresser, cabinet]
  - names: {train: [book, pen, pencil, cd, laptop, cellphone, newspaper, ruler], dev: [envelope, stapler],
            test: [postcard, calculator]}
    rooms: [bedroom, livingroom]
    tasks: [look]
    usual: [desk, drawer, shelf, sidetable, coffeetable, diningtable]
  - names: {train: [watch, creditcard, wallet, necklace, ring], dev: [passport, coin], test: [bracelet, medal]}
    rooms: [bedroom, livingroom]
    tasks: [look]
    usual: [safe, drawer, dresser, sidetable, chest, shelf]
  - names: {train: [pillow, teddybear, blanket], dev: [doll], test: [puppet]}
    rooms: [bedroom, livingroom]
    tasks: [look]
    usual: [bed, sofa, armchair, ottoman, chest, wardrobe]
  - names: {train: [alarmclock, baseballbat, tennisracket, basketball], dev: [skateboard], test: [frisbee]}
    rooms: [bedroom]
    tasks: [look]
    usual: [desk, dresser, shelf, bed, wardrobe]
  - names: {train: [sock, scarf, hat, belt], dev: [glove], test: [necktie]}
    rooms: [bedroom]
    tasks: [look]
    usual: [wardrobe, drawer, laundryhamper, dresser, bed]
  - names: {train: [remotecontrol, vase, statue, camera, chessboard, flute], dev: [globe, coaster], test: [trophy, harmonica]}
    rooms: [livingroom]
    tasks: [look]
    usual: [coffeetable, shelf, tvstand, sidetable, cabinet, sofa]

# The first two of each train list are the forms that ALFWorld prompts were written for.
goals:
  put:
    train: ["put a {thing} in {place}.", "put some {thing} on {place}.", "find a {thing} and put it in {place}."]
    dev: ["put any {thing} in the {place}.", "fetch a {thing} and put it in {place}."]
    test: ["put one {thing} in the {place}.", "get some {thing} and put it on {place}."]
  put_two:
    train: ["put two {thing} in {place}.", "find two {thing} and put them in {place}."]
    dev: ["put any two {thing} in the {place}.", "fetch two {thing} and put them in {place}."]
    test: ["put two {thing} in the {place}.", "get two {thing} and put them on {place}."]
  clean:
    train: ["put a clean {thing} in {place}.", "clean some {thing} and put it in {place}."]
    dev: ["put any clean {thing} in the {place}.", "clean a {thing}, then put it in {place}."]
    test: ["put one clean {thing} in the {place}.", "get some {thing} clean and put it on {place}."]
  heat:
    train: ["put a hot {thing} in {place}.", "heat some {thing} and put it in {place}."]
    dev: ["put any hot {thing} in the {place}.", "heat a {thing}, then put it in {place}."]
    test: ["put one hot {thing} in the {place}.", "heat up some {thing} and put it on {place}."]
  cool:
    train: ["put a cool {thing} in {place}.", "cool some {thing} and put it in {place}."]
    dev: ["put any cool {thing} in the {place}.", "cool a {thing}, then put it in {place}."]
    test: ["put one cool {thing} in the {place}.", "cool down some {thing} and put it on {place}."]
  look:
    train: ["look at {thing} under the {lamp}.", "examine the {thing} with the {lamp}."]
    dev: ["look at any {thing} under a {lamp}.", "examine a {thing} by the light of a {lamp}."]
    test: ["look at one {thing} under a {lamp}.", "examine some {thing} with a {lamp}."]

# Pairs of tags, for two things of a kind that differ in a way that matters.
tags: [[for guests, for family], [to keep, to give away], [for the office, for home], [for Monday, for Friday]]

# A request whose flaw shows at once, and its clear twin. They differ only in {other}: a kind of place in the first list,
# and a kind of thing in the other two.
requests:
  contradictory:
    train:
      - "put a {thing} in {place}. It must not end up in or on any {other}."
      - "find a {thing} and leave it in {place}, but not in or on a {other}."
    dev: ["bring a {thing} to the {place}, and see that it is at no {other} in the end."]
    test: ["move a {thing} to the {place}. Whatever you do, it may not be left at a {other}."]
  subjective:
    train:
      - "put a {thing} in the spot that I would find nicest for it. To me the nicest spot for a {other} is a {place}."
      - "put a {thing} where it looks best. I think that a {other} looks best in a {place}."
    dev: ["bring a {thing} to wherever I would like it most. I like a {other} most at a {place}."]
    test: ["move a {thing} to my favorite spot for it. My favorite spot for a {other} is a {place}."]
  unclear:
    train:
      - "put a {thing} back in its usual spot. The usual spot for a {other} is a {place}."
      - "put a {thing} where we agreed. We agreed that a {other} goes in a {place}."
    dev: ["bring a {thing} to where I always keep it. I always keep a {other} at a {place}."]
    test: ["move a {thing} to the spot that I showed you. For a {other}, I showed you a {place}."]
away:
  train: [I will be away and cannot be reached., "I am going out, so I cannot answer questions."]
  dev: [I will be away from my phone all day.]
  test: ["I am away until tonight, with no way to reply."]
