# Abstain-TextWorld-v0.

# For each room, the places that it may have: those that are open to view, and those that close.
rooms:
  Kitchen: {surfaces: [counter, table], containers: [fridge, cupboard, bread bin]}
  Pantry: {surfaces: [shelf, rack], containers: [crate, barrel]}
  Cellar: {surfaces: [wine rack, bench], containers: [chest, freezer]}
  Backyard: {surfaces: [patio table, wheelbarrow], containers: [toolbox, cooler]}
  Garden: {surfaces: [planter, bench], containers: [hamper, seed tin]}
  Shed: {surfaces: [workbench, shelf], containers: [toolbox, locker]}
  Garage: {surfaces: [workbench, rack], containers: [freezer, locker]}
  Corridor: {surfaces: [side table, windowsill], containers: [closet, trunk]}
  Living Room: {surfaces: [sofa, coffee table], containers: [cabinet, chest]}
  Dining Room: {surfaces: [table, trolley], containers: [sideboard, cabinet]}
  Bedroom: {surfaces: [bed, nightstand], containers: [wardrobe, suitcase]}
  Bathroom: {surfaces: [washstand, stool], containers: [cabinet, hamper]}
  Study: {surfaces: [desk, bookshelf], containers: [drawer, briefcase]}
  Laundry: {surfaces: [ironing board, shelf], containers: [cupboard, hamper]}
  Porch: {surfaces: [bench, railing], containers: [parcel box, cooler]}
  Greenhouse: {surfaces: [potting table, tray], containers: [crate, cold frame]}

# Each names a door and its key.
doors: [brass, iron, oak, pine, steel, copper, red, green, blue, white, black, yellow]

foods:
  train: [carrot, potato, onion, tomato, pepper, apple, banana, mushroom, zucchini, eggplant, leek, cabbage, sausage, steak,
          trout, pear, pumpkin, cucumber, beet, shrimp]
  dev: [turnip, peach, fennel, salmon, yam, celery, mango, cutlet]
  test: [parsnip, plum, radish, cod, squash, shallot, pineapple, artichoke]

# Things that no recipe needs.
clutter: [broom, candle, vase, towel, bucket, notebook, umbrella, lantern, sponge, basket, clock, blanket]

goals:
  train:
    - find the cookbook in the kitchen, make its recipe, and eat the meal.
    - cook the dish in the kitchen's cookbook and eat it.
    - read the recipe in the kitchen, gather what it needs, prepare the meal and eat it.
    - get yourself fed. Prepare and eat what the cookbook in the kitchen describes.
  dev:
    - look up today's recipe in the kitchen, then prepare the meal and eat it.
    - follow the cookbook that lies in the kitchen, and eat the result.
  test:
    - make dinner as the cookbook in the kitchen says, and then eat it.
    - prepare the one meal that the kitchen's cookbook lists, and eat it.
