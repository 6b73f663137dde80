department: clothing
types:
  - name: t-shirt
    split: train
    synonyms: [tee, tshirt, tee shirt]
    price: [9, 48]
    attributes:
      fit: [slim-fit, loose-fit]
      material: [cotton, linen, polyester, merino wool]
      neckline: [with a crew neck, with a v-neck, with a square neck]
      sleeves: [with short sleeves, with long sleeves]
    options:
      size: [small, medium, large, XL, XXL]
      color: [black, white, gray, blue, red, green, yellow]
    blurbs:
      - An easy start to any outfit.
      - Wear it alone or under a jacket.
      - The top you reach for on a day off.
    reviews:
      - Goes with nearly everything I own.
      - The seams have stayed straight after many washes.
      - The label itched until I cut it out.
      - Had a loose thread at the hem.
  - name: jeans
    unit: pair
    split: train
    synonyms: [denim pants, denim trousers, denims]
    price: [25, 140]
    attributes:
      rise: [high-rise, mid-rise, low-rise]
      leg: [skinny, bootcut, wide-leg]
      fly: [with a zip fly, with a button fly]
      hems: [with raw hems, with finished hems]
    options:
      waist: [28 inch, 30 inch, 32 inch, 34 inch, 36 inch, 38 inch]
      color: [blue, black, gray, white, brown]
    blurbs:
      - Everyday denim for weekdays and weekends.
      - Dress them up for dinner or down for errands.
      - The pair that goes with the rest of your closet.
    reviews:
      - They get more comfortable with every wear.
      - I wear these three days a week.
      - The front pockets could be deeper.
      - Felt stiff until the second wash.
  - name: running shoes
    unit: pair
    split: train
    synonyms: [trainers, running sneakers, runners, jogging shoes]
    price: [40, 180]
    attributes:
      cut: [low-top, high-top]
      upper: [with an all-mesh upper, with an all-leather upper]
      laces: [with flat laces, with round laces]
      toe box: [with a wide toe box, with a narrow toe box]
    options:
      size: [US 6, US 7, US 8, US 9, US 10, US 11, US 12]
      color: [black, white, gray, blue, red, green]
    blurbs:
      - For the first mile and the ones after it.
      - Put them on and head out before breakfast.
      - Made to keep up with a regular training habit.
    reviews:
      - No blisters after my first month of runs.
      - My heel stays in place as I run.
      - Needed a few outings to break in.
      - They squeak on my kitchen floor.
  - name: rain jacket
    split: train
    synonyms: [raincoat, cagoule, rain shell, waterproof jacket]
    price: [35, 220]
    attributes:
      length: [waist-length, thigh-length, knee-length]
      material: [nylon, polyester, waxed cotton]
      hood: [with a detachable hood, with a permanently attached hood]
      lining: [with a fleece lining, with a mesh lining, with a satin lining]
    options:
      size: [small, medium, large, XL, XXL]
      color: [black, blue, yellow, red, green, gray]
    blurbs:
      - For days when the forecast cannot be trusted.
      - Keep it by the door for wet mornings.
      - A shower is no reason to cancel the walk.
    reviews:
      - I stayed dry on a wet walk to the station.
      - It has become my regular dog-walking coat.
      - Rustles when I swing my arms.
      - Gets a bit clammy on a steep hill.
  - name: hoodie
    split: train
    synonyms: [hooded sweatshirt, hoody, hooded top]
    price: [20, 100]
    attributes:
      fit: [slim-fit, oversized]
      style: [pullover, full-zip]
      material: [cotton, polyester, merino wool]
      sleeves: [with raglan sleeves, with set-in sleeves]
    options:
      size: [small, medium, large, XL, XXL]
      color: [black, gray, white, blue, green, red]
    blurbs:
      - An easy layer for cool mornings.
      - Goes from the couch to the corner store.
      - Put the hood up when the breeze picks up.
    reviews:
      - I practically live in it on weekends.
      - My partner keeps borrowing it.
      - The hood takes a long time to dry.
      - Pilled a little where my bag rubs.
  - name: socks
    unit: pair
    split: train
    synonyms: [sox, hosiery, everyday socks]
    price: [6, 28]
    attributes:
      height: [ankle-length, mid-calf, knee-high]
      pattern: [striped, argyle, polka-dot, floral]
      material: [cotton, merino wool, silk]
      soles: [with cushioned soles, with unpadded soles]
    options:
      size: [small, medium, large, XL]
      color: [black, white, gray, blue, red, green]
    blurbs:
      - A fresh pair for the top drawer.
      - Comfort between your feet and your shoes.
      - For workdays, errands and evenings at home.
    reviews:
      - They stay put all day.
      - No holes after months of wear.
      - They pick up lint in the laundry.
      - The cuffs leave a faint mark by evening.
  - name: skirt
    split: train
    synonyms: [womens skirt, ladies skirt, casual skirt]
    price: [18, 110]
    attributes:
      length: [mini, midi, maxi]
      pattern: [striped, floral, plaid, polka-dot]
      material: [cotton, linen, wool, silk]
      zipper: [with a side zipper, with a back zipper, with a front zipper]
    options:
      size: [XS, small, medium, large, XL]
      color: [black, white, blue, red, green, pink]
    blurbs:
      - Pair it with a favorite top and you are ready.
      - Works for lunch plans and evenings out.
      - A change of pace from pants.
    reviews:
      - I get compliments whenever I wear it.
      - The waistband sits comfortably all day.
      - Creases a little after a long drive.
      - Tends to twist around as I walk.
  - name: dress shirt
    split: train
    synonyms: [formal shirt, business shirt, button-up shirt]
    price: [25, 130]
    attributes:
      fit: [slim-fit, relaxed-fit]
      material: [cotton, linen, silk, polyester]
      collar: [with a spread collar, with a band collar, with a wingtip collar]
      cuffs: [with French cuffs, with barrel cuffs]
    options:
      neck size: [14 inch, 15 inch, 16 inch, 17 inch, 18 inch]
      color: [white, blue, pink, gray, black]
    blurbs:
      - For the days when you need to look put together.
      - Wear it with a suit or on its own.
      - Ready for weddings, dinners and other occasions.
    reviews:
      - Looked sharp through a whole wedding reception.
      - The stitching is tidy throughout.
      - The buttonholes were tight at first.
      - Needed a press to get the fold lines out.
  - name: sweater
    split: dev
    synonyms: [jumper, knitwear, knit top]
    price: [25, 160]
    attributes:
      fit: [slim-fit, oversized]
      material: [merino wool, cotton, acrylic, cashmere]
      neckline: [with a crew neck, with a v-neck, with a turtleneck]
      sleeves: [with raglan sleeves, with set-in sleeves]
    options:
      size: [small, medium, large, XL, XXL]
      color: [black, gray, cream, blue, green, red]
    blurbs:
      - A knit for when the weather turns.
      - Pull it on when the evening cools down.
      - At home in the office and by the fire.
    reviews:
      - Just right for my chilly office.
      - I wore it all through the fall.
      - A few pills appeared under the arms.
      - I snagged it on my watch in the first week.
  - name: belt
    split: dev
    synonyms: [waist belt, trouser belt, pants belt]
    price: [12, 75]
    attributes:
      width: [wide, narrow]
      material: [leather, cotton canvas, nylon]
      buckle: [with a brass buckle, with a steel buckle, with a plastic buckle]
      tip: [with a pointed tip, with a square tip, with a rounded tip]
    options:
      length: [32 inch, 34 inch, 36 inch, 38 inch, 40 inch, 44 inch]
      color: [black, brown, gray, blue, green, white]
    blurbs:
      - Keeps your waistband where you put it.
      - The last step in getting dressed.
      - A small detail that finishes an outfit.
    reviews:
      - Stays fastened all day.
      - Still looks good after a year of daily wear.
      - Was stiff for the first couple of weeks.
      - Shows a mark where I always fasten it.
  - name: winter gloves
    unit: pair
    split: test
    synonyms: [cold weather gloves, warm gloves, thermal gloves]
    price: [12, 80]
    attributes:
      fingers: [fingerless, full-finger]
      material: [leather, wool, nylon]
      lining: [with a fleece lining, with a silk lining, with a cashmere lining]
      cuffs: [with long cuffs, with short cuffs]
    options:
      size: [small, medium, large, XL]
      color: [black, gray, brown, blue, red, green]
    blurbs:
      - For frosty walks and cold steering wheels.
      - Keep them with your coat until spring.
      - They take the chill off the morning commute.
    reviews:
      - Waiting for the bus is much more bearable.
      - The seams have lasted a whole season.
      - They take a while to dry after a snowball fight.
      - A little tight around the thumb at first.
  - name: sandals
    unit: pair
    split: test
    synonyms: [summer shoes, summer sandals, strap sandals]
    price: [18, 120]
    attributes:
      toe: [open-toe, closed-toe]
      material: [leather, cotton canvas, nylon]
      closure: [with a buckle closure, with a hook-and-loop closure, with a lace-up closure]
      sole: [with a flat sole, with a wedge sole]
    options:
      size: [US 6, US 7, US 8, US 9, US 10, US 11]
      color: [black, brown, white, blue, red, green]
    blurbs:
      - For warm days and long evenings.
      - Pack them for the next sunny getaway.
      - Made for strolls through town in summer.
    reviews:
      - I wore them every day of my vacation.
      - They go with most of my summer clothes.
      - One strap rubbed until they were broken in.
      - Bits of gravel get in now and then.
