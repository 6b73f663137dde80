department: beauty and personal care
types:
  - name: shampoo
    unit: bottle
    split: train
    synonyms: [hair wash, hair cleanser, hair soap]
    price: [6, 34]
    attributes:
      sulfates: [sulfate-free, sulfate-based]
      lather: [high-lather, low-lather]
      consistency: [clear gel, opaque cream]
      dispenser: [with a pump top, with a flip top, with a pull-up spout top]
    options:
      scent: [coconut, lavender, citrus, mint, rose, green apple]
      volume: [8 fl oz, 12 fl oz, 16 fl oz, 24 fl oz, 32 fl oz]
    blurbs:
      - Massage it into wet hair and rinse well.
      - Washes the day out of your hair from root to tip.
      - A straightforward first step for wash day.
    reviews:
      - My hair feels clean right through to the next wash.
      - Everyone in the house has started using mine.
      - It stings if any gets in your eyes.
      - I still need conditioner afterward.
  - name: face moisturizer
    unit: jar
    split: train
    synonyms: [facial moisturizer, face moisturiser, facial hydrator, face hydrator]
    price: [9, 60]
    attributes:
      tint: [tinted, untinted]
      scent: [fragrance-free, rose-scented, cucumber-scented, lavender-scented]
      finish: [with a matte finish, with a dewy finish]
      lid: [with a screw-on lid, with a hinged lid]
    options:
      volume: [30 ml, 50 ml, 75 ml, 100 ml]
      skin type: [dry, oily, combination, normal]
    blurbs:
      - Smooth a little over clean skin after washing.
      - An easy step to add to your skin care routine.
      - Daily moisture for the cheeks, forehead and chin.
    reviews:
      - My face no longer feels tight after I wash it.
      - A small dab covers my whole face.
      - It takes a minute or two to sink in.
      - It did the job but I saw no dramatic change.
  - name: lipstick
    split: train
    synonyms: [lip color, lip colour, lippy, lip stick]
    price: [6, 40]
    attributes:
      finish: [matte, glossy]
      coverage: [sheer, full-coverage]
      scent: [unscented, vanilla-scented, mint-scented]
      case: [with a metal case, with a plastic case, with a bamboo case]
    options:
      shade: [red, pink, purple, orange, brown]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - The finishing touch before you head out the door.
      - Apply from the center of the lips and work outward.
      - A quick way to go from the office to dinner.
    reviews:
      - I get compliments whenever I wear it.
      - It goes on evenly without tugging.
      - I have to touch it up after lunch.
      - It went soft when I left it in a hot car.
  - name: hair dryer
    split: train
    synonyms: [hairdryer, blow dryer, hair drier, blowdryer]
    price: [20, 160]
    attributes:
      finish: [matte, glossy]
      handle: [with a folding handle, with a fixed handle]
      motor: [with a brushless motor, with a brushed motor]
      filter: [with a removable filter, with a fixed filter]
    options:
      color: [black, white, pink, blue, purple, red]
      power: [1200 watt, 1400 watt, 1600 watt, 1875 watt]
    blurbs:
      - Takes you from wet hair to out the door.
      - For everyday drying and at-home blowouts.
      - No more leaving the house with a damp head.
    reviews:
      - It has become a regular part of my mornings.
      - Dries my hair evenly from roots to ends.
      - I cannot hear the radio while it is running.
      - The cord always ends up twisted.
  - name: toothbrush
    split: train
    synonyms: [tooth brush, dental brush, teeth brush]
    price: [5, 24]
    attributes:
      firmness: [soft-bristle, medium-bristle, hard-bristle]
      handle: [bamboo, plastic, aluminum]
      head shape: [with a round head, with a rectangular head, with a diamond-shaped head]
      neck: [with a straight neck, with an angled neck]
    options:
      color: [white, blue, green, pink, black, purple]
      pack size: [1 pack, 2 pack, 4 pack, 6 pack]
    blurbs:
      - For two minutes in the morning and two more at night.
      - The everyday way to keep plaque in check.
      - Rinse after brushing and stand it up to dry.
    reviews:
      - My teeth feel clean every time I use it.
      - My dentist had no complaints at my last checkup.
      - It started to look worn sooner than I hoped.
      - Toothpaste builds up on it unless I rinse carefully.
  - name: sunscreen
    unit: bottle
    split: train
    synonyms: [sunblock, sun screen, sun block, sun protection]
    price: [7, 38]
    attributes:
      tint: [tinted, untinted]
      scent: [fragrance-free, coconut-scented, citrus-scented]
      finish: [with a matte finish, with a dewy finish]
      dispenser: [with a pump top, with a flip top]
    options:
      protection: [SPF 15, SPF 30, SPF 50, SPF 70]
      volume: [3 fl oz, 5 fl oz, 8 fl oz, 12 fl oz]
    blurbs:
      - Apply generously before you head outside.
      - Belongs in the bag for every day spent in the sun.
      - Reapply every two hours while you are outdoors.
    reviews:
      - I spent the afternoon gardening and did not burn.
      - It has become part of my morning routine.
      - It stings if it runs into my eyes.
      - It left a mark on my collar.
  - name: razor
    split: train
    synonyms: [shaver, wet shaver, manual shaver]
    price: [7, 48]
    attributes:
      finish: [matte, glossy]
      head: [with a pivoting head, with a fixed head]
      handle: [with a metal handle, with a plastic handle, with a wooden handle]
      grip: [with a textured grip, with a smooth grip]
    options:
      color: [black, silver, blue, pink, green, white]
      refills: [2 cartridges, 4 cartridges, 8 cartridges, 12 cartridges]
    blurbs:
      - For a clean shave at the sink or in the shower.
      - Lather up, use light strokes and rinse as you go.
      - Deals with stubble as part of your usual routine.
    reviews:
      - I get a close shave without going over the same spot.
      - It feels well balanced in my hand.
      - I nicked myself twice while getting used to it.
      - It needs frequent rinsing if I have skipped a few days.
  - name: hairbrush
    split: train
    synonyms: [hair brush, styling brush, brush for hair]
    price: [6, 42]
    attributes:
      shape: [oval, rectangular, cylindrical]
      body: [wooden, plastic, aluminum]
      bristles: [with pure boar bristles, with all-nylon bristles, with all-steel bristles]
      handle: [with a folding handle, with a fixed handle]
    options:
      color: [black, brown, pink, blue, white, green]
      size: [small, medium, large, XL]
    blurbs:
      - Puts morning hair back in order.
      - Start at the ends and work your way up.
      - An everyday essential for the dresser or the bathroom shelf.
    reviews:
      - My hair looks tidy after just a few strokes.
      - My daughter keeps borrowing it.
      - Pulling the shed hair out of it is tedious.
      - It tugs if I rush through a knot.
  - name: nail polish
    unit: bottle
    split: dev
    synonyms: [nail varnish, nail lacquer, nail enamel, nailpolish]
    price: [5, 22]
    attributes:
      finish: [matte, glossy]
      coverage: [sheer, opaque]
      brush: [with a flat brush, with a round brush]
      cap: [with a wooden cap, with a plastic cap, with a metal cap]
    options:
      color: [red, pink, purple, blue, green, black, white]
      volume: [5 ml, 8 ml, 12 ml, 15 ml]
    blurbs:
      - Give yourself a manicure at the kitchen table.
      - A fresh look for fingers and toes.
      - Paint it on in thin coats and let each one dry.
    reviews:
      - It went on evenly even with my wrong hand.
      - A coworker asked which salon I had been to.
      - It chipped at the tips after a weekend of chores.
      - I smudged a thumb because I did not wait long enough.
  - name: deodorant
    split: dev
    synonyms: [underarm deodorant, deo, deoderant]
    price: [5, 22]
    attributes:
      aluminum: [aluminum-free, aluminum-based]
      form: [roll-on, solid stick, spray]
      container: [with a plastic container, with a metal container]
      cap: [with a screw-on cap, with a snap-on cap]
    options:
      scent: [cedar, lavender, citrus, cucumber, coconut, vanilla]
      pack size: [1 pack, 2 pack, 3 pack, 4 pack]
    blurbs:
      - Helps keep underarm odor out of your day.
      - Apply to clean, dry skin before you get dressed.
      - A few seconds in the morning for a fresher start.
    reviews:
      - I still feel fresh when I get home from work.
      - It has earned a permanent place in my gym bag.
      - I need to reapply after a hard workout.
      - It tingles a little right after shaving.
  - name: body wash
    unit: bottle
    split: test
    synonyms: [bodywash, shower wash, body cleanser, shower cleanser]
    price: [6, 30]
    attributes:
      base: [soap-free, soap-based]
      lather: [high-lather, low-lather]
      consistency: [clear gel, opaque cream]
      dispenser: [with a pump top, with a flip top, with a pull-up spout top]
    options:
      scent: [lavender, coconut, eucalyptus, grapefruit, vanilla, sandalwood]
      volume: [8 fl oz, 12 fl oz, 16 fl oz, 24 fl oz, 32 fl oz]
    blurbs:
      - Gets you clean from shoulders to toes.
      - Use it with a washcloth, a sponge or just your hands.
      - For the quick morning shower and the slow evening one.
    reviews:
      - It rinses off without leaving a film.
      - The whole household likes it, which is rare.
      - It makes the shower floor a little slippery.
      - I still need lotion afterward in winter.
  - name: makeup mirror
    split: test
    synonyms: [vanity mirror, cosmetic mirror, make-up mirror, beauty mirror]
    price: [12, 90]
    attributes:
      shape: [round, rectangular, heart-shaped]
      sides: [single-sided, double-sided]
      mounting: [wall-mounted, freestanding]
      frame: [with a metal frame, with a plastic frame, with a wooden frame]
    options:
      color: [white, black, silver, gold, pink]
      magnification: [2x, 3x, 5x, 7x, 10x]
    blurbs:
      - A closer look for liner, brows and blending.
      - Gives your getting-ready routine a spot of its own.
      - See what you are doing from the first step to the last.
    reviews:
      - My eyeliner finally comes out even on both eyes.
      - I use it for putting in my contacts too.
      - It shows every fingerprint.
      - It took a while to find the right distance to sit from it.
