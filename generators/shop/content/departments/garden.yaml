department: pets and garden
types:
  - name: dog leash
    split: train
    synonyms: [dog lead, puppy leash, pet leash, walking lead]
    price: [8, 45]
    attributes:
      profile: [flat, round]
      material: [nylon, leather, cotton, hemp]
      handle: [with a padded handle, with an unpadded handle]
      clip: [with a brass clip, with a steel clip, with an aluminum clip]
    options:
      color: [black, brown, red, blue, green, pink]
      length: [4 ft, 5 ft, 6 ft, 8 ft, 10 ft]
    blurbs:
      - Keeps the two of you together from the front door to the park.
      - For the morning walk, the evening walk and every sniff along the way.
      - Hang it by the door and watch the tail start wagging.
    reviews:
      - It has held up to a year of daily walks.
      - My dog comes running as soon as I pick it up.
      - It gets grubby quickly on muddy days.
      - My puppy left tooth marks on it in the first week.
  - name: dog bed
    split: train
    synonyms: [puppy bed, dog cushion, dog mattress, dogbed]
    price: [22, 140]
    attributes:
      shape: [round, rectangular, bone-shaped]
      fabric: [corduroy, fleece, canvas, faux leather]
      fill: [with an all-foam fill, with an all-cotton fill, with an all-wool fill]
      cover: [with a removable cover, with a sewn-on cover]
    options:
      size: [small, medium, large, XL, XXL]
      color: [gray, brown, blue, green, beige, black]
    blurbs:
      - Gives your dog a place of their own to sleep.
      - The spot to flop down after a long walk.
      - Put it in a quiet corner and let the naps begin.
    reviews:
      - Our dog claimed it within five minutes.
      - She finally stays off the couch.
      - It needs cleaning more often than I expected.
      - He ignored it for a week before giving it a try.
  - name: cat litter
    unit: bag
    split: train
    synonyms: [kitty litter, kitten litter, litter box filler]
    price: [8, 42]
    attributes:
      scent: [unscented, lavender-scented, lemon-scented]
      clumping: [clump-forming, non-clumping]
      material: [clay, corn, walnut shell, recycled paper]
      closure: [with a zip closure, with a tin-tie closure]
    options:
      weight: [7 lb, 10 lb, 15 lb, 20 lb, 30 lb]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - Pour an even layer into a clean box and tend to it daily.
      - An everyday essential for life with an indoor cat.
      - Mix it in gradually when your cat is used to something else.
    reviews:
      - Both of my cats took to it right away.
      - The box stays manageable as long as I keep up with it.
      - I find bits of it down the hallway.
      - My older cat needed a week to accept the change.
  - name: bird feeder
    split: train
    synonyms: [birdfeeder, wild bird feeder, bird feeding station]
    price: [12, 70]
    attributes:
      shape: [cylindrical, hexagonal, square]
      material: [wooden, metal, plastic, ceramic]
      perches: [with straight perches, with ring-shaped perches]
      roof: [with a hinged roof, with a lift-off roof]
    options:
      color: [green, red, brown, black, white, blue]
      capacity: [1 lb, 2 lb, 3 lb, 5 lb]
    blurbs:
      - Brings the neighborhood birds into view.
      - Fill it with seed and see who turns up.
      - Gives you something to watch over breakfast.
    reviews:
      - The finches found it within two days.
      - We have started keeping a list of our visitors.
      - The ground underneath gets covered in husks.
      - Cleaning it out takes longer than I would like.
  - name: garden hose
    split: train
    synonyms: [hosepipe, water hose, hose pipe, yard hose]
    price: [16, 85]
    attributes:
      material: [rubber, vinyl, polyurethane]
      fittings: [with brass fittings, with aluminum fittings, with plastic fittings]
      nozzle: [with an adjustable nozzle, with a fixed-spray nozzle]
      reel: [with a wall-mounted reel, with a freestanding reel]
    options:
      length: [25 ft, 50 ft, 75 ft, 100 ft]
      color: [green, black, blue, gray, orange]
    blurbs:
      - Brings water from the tap to the flower beds.
      - For watering the lawn, rinsing the patio and washing the car.
      - Drain it before the first frost and it is ready for spring.
    reviews:
      - Watering the vegetables takes half the time it used to.
      - No leaks after a full summer of use.
      - It catches on every corner of my raised beds.
      - The first water out of it is hot on sunny days.
  - name: plant pot
    split: train
    synonyms: [flower pot, planter, flowerpot, plant container]
    price: [7, 55]
    attributes:
      shape: [round, square, hexagonal]
      material: [ceramic, plastic, concrete, metal]
      surface: [with a ribbed surface, with a smooth surface]
      saucer: [with an attached saucer, with a separate saucer]
    options:
      width: [4 inch, 6 inch, 8 inch, 10 inch, 12 inch]
      color: [white, black, gray, green, blue, yellow]
    blurbs:
      - A new home for herbs, flowers or a favorite fern.
      - Just add soil and something you would like to grow.
      - Ready for the next time a plant needs repotting.
    reviews:
      - My basil has been thriving in it.
      - It looks good among my other plants.
      - Water spots show on the outside.
      - Getting the plant back out for repotting was a struggle.
  - name: watering can
    split: train
    synonyms: [watering pot, sprinkling can, plant waterer]
    price: [9, 52]
    attributes:
      shape: [round, oval, rectangular]
      material: [galvanized steel, plastic, copper]
      spout: [with a long spout, with a short spout]
      handle: [with a hinged handle, with a fixed handle]
    options:
      capacity: [1 liter, 2 liter, 4 liter, 6 liter, 8 liter]
      color: [green, gray, white, red, yellow, blue]
    blurbs:
      - Carries a drink to every plant on your rounds.
      - Fill it at the tap and pour where it is needed.
      - A simple companion for the daily tour of your plants.
    reviews:
      - It pours steadily without drowning my seedlings.
      - I leave it out so I remember to water.
      - It sloshes if I fill it to the brim.
      - The inside is awkward to clean.
  - name: pruning shears
    unit: pair
    split: train
    synonyms: [secateurs, hand pruners, garden clippers, pruners]
    price: [11, 65]
    attributes:
      hand: [left-handed, right-handed]
      cutting action: [bypass, anvil]
      spring: [with a coil spring, with a leaf spring]
      handles: [with wooden handles, with aluminum handles, with plastic handles]
    options:
      length: [6 inch, 7 inch, 8 inch, 9 inch]
      color: [red, green, orange, black, yellow]
    blurbs:
      - For shaping shrubs and cutting back last year's growth.
      - Take them along on every walk around the garden.
      - Wipe them clean after use and store them somewhere dry.
    reviews:
      - They got through my whole rose bed in an afternoon.
      - Still cutting well at the end of the season.
      - Sap builds up on them quickly.
      - My hand gets tired after an hour of work.
  - name: cat tree
    split: dev
    synonyms: [cat tower, cat condo, cat climbing frame, kitty tower]
    price: [35, 190]
    attributes:
      mounting: [freestanding, wall-mounted]
      covering: [carpet-covered, faux-fur-covered, felt-covered]
      posts: [with sisal posts, with jute posts, with cardboard posts]
      top perch: [with a round top perch, with a square top perch, with a flower-shaped top perch]
    options:
      height: [36 inch, 48 inch, 60 inch, 72 inch]
      color: [gray, beige, brown, black, pink, green]
    blurbs:
      - A place to climb, scratch and supervise the household.
      - Gives your cat a lookout of their own.
      - Put it near a window for hours of bird watching.
    reviews:
      - My cat was on it before I had finished putting it together.
      - The sofa gets scratched a lot less now.
      - The assembly diagram was hard to follow.
      - It collects fur and needs regular vacuuming.
  - name: aquarium
    split: dev
    synonyms: [fish tank, fishtank, aquatic tank]
    price: [35, 260]
    attributes:
      shape: [rectangular, hexagonal, cylindrical]
      material: [glass, acrylic]
      filter: [with an internal filter, with an external filter]
      lid: [with a hinged lid, with a lift-off lid, with a sliding lid]
    options:
      capacity: [5 gallon, 10 gallon, 20 gallon, 30 gallon, 40 gallon]
      trim color: [black, white, silver, blue]
    blurbs:
      - A small underwater world for your living room.
      - Set it on a level surface and cycle the water before adding fish.
      - Arrange the plants and stones however you like.
    reviews:
      - Watching it is the most relaxing part of my day.
      - Six months in and not a drop has leaked.
      - Algae shows up fast if it gets any sun.
      - The setup guide leaves a lot out for a beginner.
  - name: pet carrier
    split: test
    synonyms: [cat carrier, dog carrier, pet travel carrier, animal carrier]
    price: [22, 110]
    attributes:
      shape: [rectangular, dome-shaped, cylindrical]
      construction: [soft-sided, hard-sided]
      pad: [with a fleece pad, with a canvas pad, with a vinyl pad]
      handle: [with a padded handle, with an unpadded handle]
    options:
      size: [small, medium, large, XL]
      color: [black, gray, blue, pink, green, red]
    blurbs:
      - For trips to the vet and weekends away.
      - Keeps your pet in one place while you are on the move.
      - Leave it open at home so it becomes a familiar spot.
    reviews:
      - Vet visits are much less of an ordeal now.
      - My cat settled down in it after a few minutes.
      - It takes up more closet space than I would like.
      - Cleaning the inside after an accident was no fun.
  - name: patio umbrella
    split: test
    synonyms: [garden parasol, parasol, outdoor umbrella, garden umbrella]
    price: [40, 260]
    attributes:
      shape: [square, octagonal, hexagonal]
      support: [cantilever, center-pole]
      frame: [with an aluminum frame, with a wooden frame, with a steel frame]
      canopy: [with a polyester canopy, with a cotton canopy, with an acrylic canopy]
    options:
      color: [beige, blue, red, green, gray, yellow]
      width: [7 ft, 9 ft, 10 ft, 11 ft]
    blurbs:
      - Puts shade where you want to sit.
      - Makes lunch outside possible at the height of summer.
      - Open it for the afternoon and close it when the wind picks up.
    reviews:
      - We use the deck far more now that there is shade.
      - It still looks good after a full summer outside.
      - It sways more than I like on gusty days.
      - Setting it up was easier with a second person.
