department: sports and outdoors
types:
  - name: backpack
    split: train
    synonyms: [rucksack, daypack, knapsack, back pack]
    price: [20, 130]
    attributes:
      pattern: [striped, plaid, camouflage, polka-dot]
      material: [nylon, cotton canvas, leather]
      buckles: [with metal buckles, with plastic buckles]
      back panel: [with a padded back panel, with an unpadded back panel]
    options:
      color: [black, gray, blue, green, red, orange]
      capacity: [15 liter, 20 liter, 25 liter, 30 liter, 40 liter]
    blurbs:
      - Carries what the day calls for and leaves your hands free.
      - Equally at home on a morning train and a weekend trail.
      - Pack it the night before and grab it on the way out.
    reviews:
      - I have worn it daily for months and the seams are holding.
      - Sits well on my shoulders during long walks.
      - My keys always end up lost at the very bottom.
      - It tips over whenever I set it down half empty.
  - name: tent
    split: train
    synonyms: [camping shelter, camp shelter, backpacking shelter]
    price: [60, 380]
    attributes:
      shape: [dome-shaped, tunnel-shaped, pyramid-shaped]
      fabric: [polyester, nylon, cotton canvas]
      poles: [with aluminum poles, with fiberglass poles, with steel poles]
      floor: [with a sewn-in floor, with a detachable floor]
    options:
      capacity: [2 person, 3 person, 4 person, 6 person, 8 person]
      color: [green, orange, blue, gray, yellow, red]
    blurbs:
      - Turns a patch of level ground into a place to spend the night.
      - Your own room at the campground or the festival.
      - Pitch it before dusk and wake up to birdsong.
    reviews:
      - We slept well in it for a whole week by the lake.
      - Pitching it went smoothly after one practice run in the yard.
      - I can never pack it away as neatly as it started.
      - We had some condensation inside by morning.
  - name: sleeping bag
    split: train
    synonyms: [sleepingbag, sleep sack, bedroll]
    price: [30, 220]
    attributes:
      shape: [mummy-shaped, rectangular, spoon-shaped]
      fill: [with a goose down fill, with a synthetic fill, with a wool fill]
      zipper: [with a left-side zipper, with a right-side zipper, with a center zipper]
      lining: [with a cotton lining, with a nylon lining, with a silk lining]
    options:
      length: [66 inch, 72 inch, 78 inch, 84 inch]
      color: [blue, green, red, orange, black, purple]
    blurbs:
      - A bed you can bring to the campsite, the cabin or a friend's floor.
      - Unroll it at the end of the trail and call it a night.
      - Made for nights spent a long way from your own mattress.
    reviews:
      - I slept straight through to sunrise on my first trip with it.
      - Still in good shape after a dozen weekends away.
      - Rolling it back up takes me a couple of tries.
      - It needed a day of airing out before I wanted to use it.
  - name: yoga mat
    split: train
    synonyms: [exercise mat, pilates mat, yogamat, workout mat]
    price: [15, 95]
    attributes:
      pattern: [striped, marbled, floral, polka-dot]
      material: [natural rubber, PVC, EVA foam]
      corners: [with rounded corners, with square corners]
      underside: [with a ribbed underside, with a smooth underside]
    options:
      color: [purple, blue, green, pink, black, gray]
      thickness: [3 mm, 4 mm, 5 mm, 6 mm, 8 mm]
    blurbs:
      - Marks out a little space for your daily practice.
      - Ready for sun salutations at home or at the studio.
      - Lay it down, take a breath and begin.
    reviews:
      - I have used it every morning since spring and it shows little wear.
      - Having it out in the living room gets me stretching more.
      - The ends curled for the first few days.
      - It picks up every bit of cat hair in the house.
  - name: bike helmet
    split: train
    synonyms: [bicycle helmet, cycling helmet, cycle helmet]
    price: [22, 140]
    attributes:
      finish: [matte, glossy]
      shell: [with a polycarbonate shell, with a carbon fiber shell, with a fiberglass shell]
      visor: [with a removable visor, with a fixed visor]
      padding: [with removable pads, with sewn-in pads]
    options:
      size: [small, medium, large, XL]
      color: [black, white, red, blue, yellow, green]
    blurbs:
      - The first thing to put on before you start pedaling.
      - Made for the ride to work and the Sunday loop alike.
      - Keep it by the door so that no ride starts without it.
    reviews:
      - I forget I am wearing it after the first mile.
      - It stays put on bumpy roads.
      - Getting the chin strap right took some fiddling.
      - It leaves a mark on my forehead after a long ride.
  - name: dumbbells
    unit: pair
    split: train
    synonyms: [hand weights, free weights, dumbells]
    price: [20, 160]
    attributes:
      head shape: [hexagonal, round, square]
      coating: [rubber-coated, vinyl-coated, enamel-coated]
      handle shape: [with straight handles, with contoured handles]
      grip: [with a knurled grip, with a smooth grip]
    options:
      weight: [5 lb, 10 lb, 15 lb, 20 lb, 25 lb, 30 lb]
      color: [black, gray, blue, red, green, purple]
    blurbs:
      - Curls, presses and rows without a trip to the gym.
      - A simple start to strength training at home.
      - Work one arm at a time or both together.
    reviews:
      - They feel evenly balanced in my hands.
      - I use them three times a week and have no complaints.
      - They had a factory smell for the first week.
      - One picked up a scuff the first time I knocked them together.
  - name: jump rope
    split: train
    synonyms: [skipping rope, jumprope, skip rope]
    price: [7, 38]
    attributes:
      cord: [PVC, leather, cotton]
      handle material: [with wooden handles, with plastic handles, with aluminum handles]
      counter: [with a digital counter, with a mechanical counter]
      handle shape: [with straight grips, with contoured grips]
    options:
      length: [7 ft, 8 ft, 9 ft, 10 ft]
      color: [black, red, blue, green, pink, orange]
    blurbs:
      - A cardio workout that fits in a drawer.
      - Warm up like a boxer wherever there is room to swing.
      - Find your rhythm and build your footwork a few minutes at a time.
    reviews:
      - Ten minutes with this and I am properly out of breath.
      - It turns evenly once I get going.
      - It tangles if I just toss it in my gym bag.
      - Stings when I miss and catch my shins.
  - name: camping stove
    split: train
    synonyms: [camp stove, camping cooker, portable stove, campstove]
    price: [25, 160]
    attributes:
      burners: [single-burner, double-burner]
      body: [stainless steel, aluminum, titanium]
      ignition: [with push-button ignition, with match-only ignition]
      legs: [with folding legs, with fixed legs]
    options:
      color: [black, silver, green, red, blue]
      heat output: [7000 BTU, 9000 BTU, 11000 BTU, 13000 BTU, 15000 BTU]
    blurbs:
      - Hot meals a long way from the nearest kitchen.
      - Gets breakfast going while the rest of the campsite is waking up.
      - Set it on level ground outdoors and start cooking.
    reviews:
      - It cooked every meal on our week in the mountains.
      - Simple enough that I had soup going on the first try.
      - Holding a gentle simmer takes practice.
      - Cleaning up after a boil-over is a chore.
  - name: hammock
    split: dev
    synonyms: [hanging bed, swing bed, hamock]
    price: [22, 130]
    attributes:
      pattern: [striped, plaid, camouflage, floral]
      fabric: [cotton, nylon, polyester]
      spreader bars: [with wooden spreader bars, with aluminum spreader bars, with plastic spreader bars]
      hanging hooks: [with steel hooks, with brass hooks]
    options:
      color: [blue, green, red, orange, gray, beige]
      length: [9 ft, 10 ft, 11 ft, 12 ft, 13 ft]
    blurbs:
      - All it asks for is two sturdy trees and a free afternoon.
      - A gently swaying spot for reading or doing nothing at all.
      - Put your feet up and watch the clouds go by.
    reviews:
      - I fell asleep in it within ten minutes.
      - The whole family now argues over whose turn it is.
      - Finding the right hanging height took several attempts.
      - There is no graceful way to climb out of it.
  - name: swim goggles
    unit: pair
    split: dev
    synonyms: [swimming goggles, pool goggles, swimgoggles]
    price: [8, 45]
    attributes:
      shape: [oval, round, rectangular]
      lens tint: [with clear lenses, with amber-tinted lenses, with smoke-tinted lenses]
      strap: [with a silicone strap, with a fabric strap, with a latex strap]
      nose bridge: [with an adjustable nose bridge, with a fixed nose bridge]
    options:
      frame color: [black, blue, pink, green, white, red]
      size: [small, medium, large, XL]
    blurbs:
      - Keep your eyes open from the first lap to the last.
      - Made for lane swimming, lessons and vacations by the water.
      - See the wall coming and time your turn.
    reviews:
      - No more stinging eyes after practice.
      - They stay in place when I push off the wall.
      - They leave rings around my eyes for an hour.
      - I have to stop and rinse them now and then.
  - name: tennis racket
    split: test
    synonyms: [tennis racquet, racquet, tennis bat]
    price: [30, 230]
    attributes:
      balance: [head-heavy, head-light, evenly balanced]
      frame: [all-graphite, all-aluminum, all-wood]
      strings: [with nylon strings, with polyester strings, with natural gut strings]
      grip: [with a leather grip, with a polyurethane grip, with a cotton towel grip]
    options:
      length: [25 inch, 26 inch, 27 inch, 28 inch]
      color: [black, white, blue, red, yellow, green]
    blurbs:
      - For serves, volleys and long rallies from the baseline.
      - Bring it to your next lesson or Saturday doubles match.
      - Book a court and work on that backhand.
    reviews:
      - It felt familiar in my hand after a single set.
      - Has held up through a full season of club matches.
      - It took me a few weeks to get my timing back.
      - The top edge scuffed the first time I scraped the court.
  - name: flashlight
    split: test
    synonyms: [torch, flash light, hand torch, electric torch]
    price: [9, 70]
    attributes:
      finish: [matte, glossy]
      body: [aluminum, plastic, stainless steel, titanium]
      focus: [with an adjustable focus, with a fixed focus]
      battery: [with a built-in battery, with a removable battery]
    options:
      color: [black, gray, red, blue, green, orange]
      brightness: [200 lumen, 400 lumen, 600 lumen, 800 lumen, 1000 lumen]
    blurbs:
      - Good to have within reach when the power goes out.
      - Lights the path back to camp after dark.
      - Keep it in the glove box, the toolbox or the nightstand.
    reviews:
      - It got us through a two-day outage.
      - I take it on every evening walk now.
      - I keep turning it on by accident in my bag.
      - The instructions were almost too tiny to read.
