department: home
types:
  - name: desk lamp
    split: train
    synonyms: [task lamp, study lamp, reading lamp, desk light]
    price: [15, 110]
    attributes:
      finish: [matte, glossy]
      material: [metal, wooden, plastic]
      shade: [with a fabric shade, with a glass shade, with a paper shade]
      base: [with a round base, with a square base, with a triangular base]
    options:
      color: [black, white, gray, green, blue, red]
      height: [12 inch, 15 inch, 18 inch, 22 inch]
    blurbs:
      - Puts light where you read and write.
      - Keeps your workspace usable after sunset.
      - For homework, hobbies and evening paperwork.
    reviews:
      - I can read at night without the ceiling light.
      - Took two minutes to set up.
      - The switch is hard to find in the dark.
      - I have to dust it more than I expected.
  - name: throw pillow
    split: train
    synonyms: [scatter cushion, accent pillow, decorative pillow, sofa cushion]
    price: [10, 60]
    attributes:
      shape: [square, round, triangular]
      pattern: [striped, floral, plaid, polka-dot]
      cover material: [cotton, linen, wool, silk]
      filling: [with feather filling, with foam filling, with polyester filling]
    options:
      color: [cream, gray, blue, green, red, yellow]
      size: [14 inch, 16 inch, 18 inch, 20 inch, 24 inch]
    blurbs:
      - A quick way to freshen up a sofa.
      - Something to lean on through a long movie.
      - Adds a finishing touch to a bed or an armchair.
    reviews:
      - Pulled my whole living room together.
      - Comfortable behind my back when I read.
      - The cat claimed it and now it is covered in hair.
      - Had a loose thread along one seam.
  - name: bath towel
    split: train
    synonyms: [shower towel, bathroom towel, body towel]
    price: [10, 65]
    attributes:
      pattern: [striped, floral, checkered, polka-dot]
      material: [cotton, linen, microfiber]
      weave: [with a waffle weave, with a terry weave]
      ends: [with fringed ends, with scalloped ends]
    options:
      color: [white, gray, blue, green, pink, yellow]
      pack size: [1 pack, 2 pack, 4 pack, 6 pack]
    blurbs:
      - Ready for the moment you step out of the shower.
      - An everyday staple for the family or guest bathroom.
      - Wrap up and dry off after a long soak.
    reviews:
      - Dries me off well after a shower.
      - Still looks good after months of laundry.
      - Needed a wash or two before it absorbed properly.
      - The care label is scratchy so I cut it off.
  - name: area rug
    split: train
    synonyms: [rug, floor rug, carpet, accent rug]
    price: [40, 320]
    attributes:
      shape: [rectangular, round, oval]
      pattern: [striped, floral, checkered]
      material: [wool, jute, cotton, polypropylene]
      backing: [with a rubber backing, with a canvas backing]
    options:
      size: [4 ft, 5 ft, 6 ft, 8 ft, 10 ft]
      color: [beige, gray, blue, green, red, black]
    blurbs:
      - Makes a bare floor feel like part of the room.
      - Marks out a spot for sitting, reading or playing.
      - Softens footsteps in a bedroom or living room.
    reviews:
      - The room echoes much less now.
      - Has held up well to daily foot traffic.
      - Took several days to lie flat.
      - Shows every bit of dog hair.
  - name: wall clock
    split: train
    synonyms: [hanging clock, kitchen clock, wallclock]
    price: [12, 90]
    attributes:
      shape: [round, square, hexagonal, oval]
      material: [wooden, metal, plastic]
      numerals: [with Roman numerals, with Arabic numerals]
      movement: [with a silent movement, with a ticking movement]
    options:
      color: [black, white, gray, blue, red, green]
      size: [8 inch, 10 inch, 12 inch, 16 inch, 20 inch]
    blurbs:
      - Check the time without reaching for your phone.
      - Gives an empty wall something useful to do.
      - Keeps the household on schedule.
    reviews:
      - Has kept good time since the day I hung it.
      - I can read it at a glance.
      - Getting it onto the nail took several tries.
      - The wheel for setting the time is fiddly.
  - name: duvet cover
    split: train
    synonyms: [comforter cover, quilt cover, doona cover]
    price: [28, 190]
    attributes:
      pattern: [striped, floral, plaid, polka-dot]
      material: [cotton, linen, silk, polyester]
      closure: [with a zip closure, with a button closure, with a tie closure]
      edges: [with ruffled edges, with piped edges, with fringed edges]
    options:
      size: [twin, full, queen, king]
      color: [white, gray, blue, green, pink, yellow]
    blurbs:
      - Changes the look of the bedroom in an afternoon.
      - Keeps your duvet clean between seasons.
      - A fresh top layer for a well-made bed.
    reviews:
      - The bed looks inviting even when I make it in a hurry.
      - The seams have held up through many washes.
      - Putting it on alone is a wrestling match.
      - Swallows the rest of the laundry in the wash.
  - name: picture frame
    split: train
    synonyms: [photo frame, photograph frame, print frame]
    price: [8, 50]
    attributes:
      shape: [rectangular, oval, arched]
      finish: [matte, glossy]
      material: [wooden, metal, ceramic]
      front: [with a glass front, with an acrylic front]
    options:
      photo size: [4x6 inch, 5x7 inch, 8x10 inch, 11x14 inch]
      color: [black, white, gray, blue, green]
    blurbs:
      - Gets a favorite photo off your phone and into the room.
      - A home for snapshots, prints and children's drawings.
      - Keeps a good memory where you can see it.
    reviews:
      - Our wedding photo looks lovely in it.
      - Holds the print perfectly flat.
      - The tabs on the back are hard on fingernails.
      - I had to reopen it twice to get a speck of dust out.
  - name: laundry basket
    split: train
    synonyms: [laundry hamper, clothes hamper, washing basket]
    price: [12, 75]
    attributes:
      shape: [round, rectangular, oval]
      material: [seagrass, plastic, canvas, metal]
      handles: [with rope handles, with leather handles, with wooden handles]
      lid: [with a hinged lid, with a lift-off lid]
    options:
      color: [white, gray, black, beige, blue, green]
      capacity: [30 liter, 45 liter, 60 liter, 80 liter]
    blurbs:
      - Gives worn clothes a place to wait for wash day.
      - Gets the load from the bedroom to the machine.
      - Keeps the bathroom floor clear of towels.
    reviews:
      - Even my teenager puts clothes in it.
      - Makes the trip to the washer easier.
      - Awkward on the stairs when it is full.
      - Had a faint smell for the first couple of days.
  - name: curtain panel
    split: dev
    synonyms: [curtain, drape, window curtain, drapery panel]
    price: [12, 85]
    attributes:
      opacity: [sheer, blackout]
      pattern: [striped, floral, plaid, polka-dot]
      material: [cotton, linen, polyester, silk]
      header: [with a grommet top, with a tie top, with a pinch pleat top]
    options:
      color: [white, gray, beige, blue, green, red]
      length: [63 inch, 84 inch, 96 inch, 108 inch]
    blurbs:
      - Dresses a bare window in minutes.
      - Frames the view and softens the room.
      - Hang it in the bedroom, the den or the dining room.
    reviews:
      - Hangs nicely and the hem is straight.
      - The room finally looks finished.
      - The fold creases took a while to drop out.
      - I had to trim a few stray threads.
  - name: scented candle
    split: dev
    synonyms: [fragrance candle, aromatherapy candle, perfumed candle]
    price: [8, 48]
    attributes:
      shape: [round, square, hexagonal]
      wax: [soy wax, beeswax, paraffin wax]
      wick: [with a wooden wick, with a cotton wick]
      container: [with a glass container, with a tin container, with a ceramic container]
    options:
      scent: [lavender, vanilla, sandalwood, lemon, pine, cinnamon, rose]
      size: [4 oz, 8 oz, 12 oz, 16 oz]
    blurbs:
      - Light it and let the evening slow down.
      - A little glow and fragrance for any room.
      - Good company for a bath or a book.
    reviews:
      - The fragrance is noticeable without taking over.
      - Lighting it has become my after-work ritual.
      - Tunneled a bit when I put it out too early.
      - Smokes for a moment after I blow it out.
  - name: bookcase
    split: test
    synonyms: [bookshelf, book shelves, shelving unit]
    price: [45, 320]
    attributes:
      width: [narrow, wide]
      material: [oak, pine, bamboo, steel]
      back: [with an open back, with a closed back]
      legs: [with hairpin legs, with block legs]
    options:
      color: [white, black, brown, gray, green, blue]
      height: [36 inch, 48 inch, 60 inch, 72 inch]
    blurbs:
      - Gets your reading pile off the floor.
      - A place for novels, photos and keepsakes.
      - Brings order to a study or living room.
    reviews:
      - My paperbacks finally have a home.
      - Feels steady now that it is anchored to the wall.
      - The assembly drawings could be clearer.
      - Needed a shim on my uneven floor.
  - name: office chair
    split: test
    synonyms: [desk chair, computer chair, task chair]
    price: [70, 480]
    attributes:
      back height: [high-back, low-back]
      seat: [with a mesh seat, with a leather seat, with a velvet seat]
      armrests: [with fixed armrests, with adjustable armrests]
      base: [with a nylon base, with an aluminum base, with a wooden base]
    options:
      color: [black, gray, white, blue, green, red]
      seat width: [17 inch, 19 inch, 21 inch, 23 inch]
    blurbs:
      - A proper seat for the working day.
      - Pull it up to the desk and settle in.
      - Suits a home study as well as a shared workspace.
    reviews:
      - A big improvement on the dining chair I was using.
      - I put it together alone in half an hour.
      - Developed a small creak when I shift my weight.
      - The seat felt firm for the first week.
