department: kitchen
types:
  - name: water bottle
    split: train
    synonyms: [drink bottle, sports bottle, canteen, flask]
    price: [9, 45]
    attributes:
      shape: [square, cylindrical, hourglass-shaped]
      finish: [matte, glossy]
      material: [stainless steel, glass, plastic, aluminum]
      mouth: [with a wide mouth, with a narrow mouth]
    options:
      color: [black, white, blue, red, green, yellow, purple]
      capacity: [12 oz, 18 oz, 24 oz, 32 oz, 40 oz]
    blurbs:
      - Made for the commute, the gym and the bedside table.
      - Fill it in the morning and keep a drink within reach.
      - A refillable companion for workdays and weekend walks.
    reviews:
      - Has not leaked in my bag once.
      - I drink far more water now that this sits on my desk.
      - The cap squeaks a little when I close it.
      - Takes ages to dry inside after washing.
  - name: frying pan
    split: train
    synonyms: [skillet, fry pan, frypan]
    price: [15, 95]
    attributes:
      shape: [round, square, oval]
      material: [cast iron, stainless steel, aluminum]
      cooking surface: [with a smooth cooking surface, with a ridged cooking surface]
      handle: [with a wooden handle, with a silicone handle, with a brass handle]
    options:
      size: [8 inch, 10 inch, 12 inch, 14 inch]
      exterior color: [black, red, blue, green, cream]
    blurbs:
      - The pan to reach for from breakfast through supper.
      - Brown, sear and sizzle your way through the week.
      - Gets a weeknight dinner from stovetop to table.
    reviews:
      - Chicken thighs come out nicely browned.
      - It lives on my stove because I cook with it daily.
      - Took me a few meals to learn the right burner setting.
      - The underside picked up marks in the first month.
  - name: chef knife
    split: train
    synonyms: [cooks knife, kitchen knife, chefs knife]
    price: [18, 140]
    attributes:
      handedness: [left-handed, right-handed]
      blade material: [stainless steel, ceramic, titanium]
      edge: [with a serrated edge, with a plain edge]
      handle: [with a wooden handle, with a plastic handle, with a bone handle]
    options:
      blade length: [6 inch, 7 inch, 8 inch, 9 inch, 10 inch]
      sheath color: [black, brown, red, blue, green]
    blurbs:
      - One knife for most of the day's kitchen prep.
      - Works through vegetables, fruit and boneless meat.
      - Balanced for a controlled cut at the counter.
    reviews:
      - Tomatoes no longer get squashed when I slice them.
      - Dinner prep goes noticeably faster.
      - Potato slices tend to cling to the blade.
      - The balance took me a week to get used to.
  - name: cutting board
    split: train
    synonyms: [chopping board, prep board, cuttingboard]
    price: [10, 70]
    attributes:
      shape: [rectangular, round, oval]
      material: [bamboo, walnut, plastic, marble]
      handle: [with a rope handle, with a leather handle, with a steel handle]
      feet: [with rubber feet, with cork feet]
    options:
      size: [10 inch, 12 inch, 15 inch, 18 inch, 20 inch]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - Keeps knife marks off your countertop.
      - A steady place to slice, dice and mince.
      - Use it for prep, then bring it out again for cheese.
    reviews:
      - Sits level on my counter while I chop.
      - I use it for nearly every meal.
      - Beet juice needs rinsing off right away.
      - Showed a few scratches sooner than I hoped.
  - name: electric kettle
    split: train
    synonyms: [kettle, water boiler, plug-in kettle]
    price: [18, 110]
    attributes:
      finish: [matte, glossy]
      material: [stainless steel, glass, ceramic, plastic]
      spout: [with a gooseneck spout, with a short spout]
      handle: [with a top-mounted handle, with a side-mounted handle]
    options:
      color: [black, white, gray, red, green, blue]
      capacity: [0.8 liter, 1.2 liter, 1.5 liter, 1.7 liter]
    blurbs:
      - Boils water without taking up a burner.
      - Hot water for tea, oatmeal and instant noodles.
      - Switch it on and get your cup ready.
    reviews:
      - The water is ready by the time I have found the tea.
      - Has boiled every morning for a year without fuss.
      - Rumbles loudly just before the boil.
      - Needs descaling often with our hard water.
  - name: coffee maker
    split: train
    synonyms: [coffee machine, coffeemaker, coffee brewer]
    price: [25, 180]
    attributes:
      finish: [matte, glossy]
      carafe: [with a glass carafe, with a stainless steel carafe, with a ceramic carafe]
      filter basket: [with a cone filter basket, with a flat-bottom filter basket]
      reservoir: [with a removable reservoir, with a fixed reservoir]
    options:
      capacity: [4 cup, 6 cup, 8 cup, 10 cup, 12 cup]
      color: [black, white, gray, red, blue]
    blurbs:
      - Add grounds and water and let the morning begin.
      - Brews while you get breakfast on the table.
      - A dependable way to make fresh coffee at home.
    reviews:
      - The coffee tastes the same from one day to the next.
      - I had it brewing five minutes after unpacking it.
      - Gurgles quite a bit at the end of a brew.
      - Lets out a lot of steam under my cabinets.
  - name: blender
    split: train
    synonyms: [liquidiser, smoothie maker, liquidizer]
    price: [25, 190]
    attributes:
      finish: [matte, glossy]
      power: [corded, cordless]
      jar: [with a glass jar, with a plastic jar, with a stainless steel jar]
      blades: [with removable blades, with fixed blades]
    options:
      color: [black, white, gray, red, blue, green]
      capacity: [20 oz, 32 oz, 40 oz, 48 oz, 64 oz]
    blurbs:
      - Turns fruit and yogurt into breakfast.
      - For shakes, dressings and pancake batter.
      - Purees your ingredients while you tidy up.
    reviews:
      - My morning smoothies come out without lumps.
      - Makes a very good pesto.
      - Loud enough to wake the household.
      - Thick mixtures need a stop and a stir halfway.
  - name: lunch box
    split: train
    synonyms: [lunchbox, bento box, lunch container]
    price: [8, 42]
    attributes:
      shape: [rectangular, round, oval]
      material: [stainless steel, plastic, glass, bamboo]
      lid: [with a clear lid, with an opaque lid]
      dividers: [with removable dividers, with fixed dividers]
    options:
      color: [black, white, blue, green, pink, yellow]
      capacity: [20 oz, 28 oz, 36 oz, 48 oz]
    blurbs:
      - Take a homemade meal to school or work.
      - Gives last night's leftovers somewhere to go.
      - Pack it the night before and grab it on the way out.
    reviews:
      - My sandwich makes it to noon unsquashed.
      - I pack a lunch most days now.
      - The lid was stiff for the first week.
      - Needs a good soak after curry.
  - name: mixing bowl
    split: dev
    synonyms: [batter bowl, prep bowl, baking bowl]
    price: [8, 48]
    attributes:
      depth: [deep, shallow]
      finish: [matte, glossy]
      material: [stainless steel, glass, ceramic, plastic]
      base: [with a silicone base, with a cork base]
    options:
      capacity: [2 quart, 3 quart, 4 quart, 5 quart, 8 quart]
      color: [white, gray, blue, red, green, yellow]
    blurbs:
      - Where cakes, cookies and bread doughs begin.
      - Whisk, fold and toss in one place.
      - As handy for salad as it is on baking day.
    reviews:
      - Batter scrapes out cleanly with a spatula.
      - It comes out every time I bake.
      - Does not nest with the bowls I already own.
      - Water collects under the rim when it dries.
  - name: toaster
    split: dev
    synonyms: [bread toaster, pop-up toaster, toast maker]
    price: [18, 120]
    attributes:
      finish: [matte, glossy]
      housing: [stainless steel, plastic]
      browning control: [with a browning dial, with a browning slider]
      crumb tray: [with a slide-out crumb tray, with a hinged crumb tray]
    options:
      color: [black, white, red, cream, blue, green]
      capacity: [1 slice, 2 slice, 4 slice, 6 slice]
    blurbs:
      - Crisp toast with no need to watch the oven.
      - Drop in the bread and go find the butter.
      - Gives day-old bread a second chance.
    reviews:
      - Toasts evenly once you find your setting.
      - Frozen waffles come out crisp.
      - The second round always comes out darker.
      - Pops up with enough force to startle the dog.
  - name: coffee mug
    split: test
    synonyms: [mug, coffee cup, drinking mug]
    price: [7, 32]
    attributes:
      shape: [cylindrical, square, hexagonal]
      pattern: [striped, polka-dot, floral]
      material: [ceramic, glass, stainless steel, plastic]
      lid: [with a bamboo lid, with a silicone lid]
    options:
      color: [white, black, blue, green, red, yellow]
      capacity: [8 oz, 12 oz, 16 oz, 20 oz]
    blurbs:
      - For the first drink of the day and the last.
      - Equally at home in the kitchen and on your desk.
      - Fill it with coffee, tea or cocoa and take a break.
    reviews:
      - This is the one I reach for every morning.
      - The rim is pleasant to drink from.
      - Tea leaves a ring if I do not rinse it promptly.
      - Does not stack with my other mugs.
  - name: teapot
    split: test
    synonyms: [tea pot, tea brewer, brewing pot]
    price: [14, 85]
    attributes:
      shape: [round, square, hexagonal]
      material: [porcelain, cast iron, glass, stainless steel]
      handle: [with an overhead handle, with a side handle]
      infuser: [with a removable infuser, with a fixed infuser]
    options:
      color: [white, black, blue, green, red]
      capacity: [16 oz, 24 oz, 32 oz, 40 oz, 48 oz]
    blurbs:
      - Steep your leaves and pour at the table.
      - Makes a small occasion of afternoon tea.
      - For slow breakfasts and long conversations.
    reviews:
      - Pours neatly into the cup.
      - Guests always ask where I found it.
      - The inside of the spout is fiddly to clean.
      - I have to hold the lid for the last pour.
