department: electronics
types:
  - name: headphones
    unit: pair
    split: train
    synonyms: [headset, head phones, stereo headphones]
    price: [20, 260]
    attributes:
      fit: [over-ear, on-ear]
      earcup design: [open-back, closed-back]
      ear pads: [with leather ear pads, with velour ear pads, with silicone ear pads]
      cable: [with a coiled cable, with a straight cable]
    options:
      color: [black, white, gray, blue, red, green]
      cable length: [3 ft, 4 ft, 6 ft, 10 ft]
    blurbs:
      - Put them on and settle into an album.
      - For music, podcasts and late movies.
      - Brings you closer to the recordings you love.
    reviews:
      - I keep noticing new details in old songs.
      - Voices come through clearly.
      - The headband flattens my hair.
      - The left and right markings are hard to see.
  - name: keyboard
    split: train
    synonyms: [computer keyboard, PC keyboard, typing keyboard]
    price: [20, 170]
    attributes:
      form factor: [full-size, tenkeyless]
      key mechanism: [mechanical, membrane]
      layout: [with a QWERTY layout, with an AZERTY layout, with a Dvorak layout]
      frame: [with an aluminum frame, with a plastic frame, with a wooden frame]
    options:
      color: [black, white, gray, pink, blue, green]
      cable length: [3 ft, 5 ft, 6 ft, 10 ft]
    blurbs:
      - For emails, essays and everything in between.
      - Made for a full day of typing.
      - A fresh set of keys for your desk.
    reviews:
      - Has never missed a keystroke.
      - My computer recognized it right away.
      - Crumbs find their way between the keys.
      - I made extra typos for the first few days.
  - name: computer mouse
    split: train
    synonyms: [mouse, PC mouse, laptop mouse]
    price: [10, 95]
    attributes:
      finish: [matte, glossy]
      handedness: [left-handed, right-handed]
      buttons: [with silent buttons, with clicky buttons]
      scroll wheel: [with a metal scroll wheel, with a rubber scroll wheel]
    options:
      color: [black, white, gray, blue, pink, red]
      size: [mini, small, medium, large]
    blurbs:
      - Point, drag and scroll through the working day.
      - Gives your trackpad a rest.
      - Steady cursor control for documents and browsing.
    reviews:
      - The pointer goes exactly where I want it.
      - Worked the moment I connected it.
      - Does not track well on my glass table.
      - The underside collects dust.
  - name: power bank
    split: train
    synonyms: [portable charger, battery pack, powerbank, external battery]
    price: [15, 95]
    attributes:
      shape: [rectangular, cylindrical]
      finish: [matte, glossy]
      housing: [aluminum, plastic]
      charge indicator: [with a numeric charge indicator, with a four-dot charge indicator]
    options:
      capacity: [5000 mAh, 10000 mAh, 15000 mAh, 20000 mAh, 25000 mAh]
      color: [black, white, gray, blue, pink, green]
    blurbs:
      - Tops up your phone when there is no outlet in sight.
      - Spare power for travel days and late nights.
      - Charge it at home and keep it in your bag.
    reviews:
      - Rescued my phone during a long layover.
      - Still had charge after weeks in a drawer.
      - Gets a little warm while it works.
      - Refilling it takes longer than I would like.
  - name: portable speaker
    split: train
    synonyms: [travel speaker, portable loudspeaker, music speaker]
    price: [20, 190]
    attributes:
      shape: [cylindrical, cube-shaped, spherical]
      housing: [plastic, aluminum, wooden]
      grille: [with a fabric grille, with a steel grille]
      strap: [with a leather strap, with a nylon strap, with a silicone strap]
    options:
      color: [black, white, blue, red, green, orange]
      output power: [5 watt, 10 watt, 20 watt, 30 watt]
    blurbs:
      - Takes your playlist from the kitchen to the porch.
      - Bring the music to the picnic.
      - Lets everyone in the room hear the song.
    reviews:
      - Sounds much better than my phone alone.
      - It follows me around the house all day.
      - The startup chime gets old quickly.
      - The volume steps are a bit too far apart.
  - name: phone case
    split: train
    synonyms: [phone cover, cell phone case, mobile cover, smartphone case]
    price: [8, 55]
    attributes:
      finish: [matte, glossy]
      pattern: [striped, floral, checkered, polka-dot]
      material: [silicone, leather, wooden, aluminum]
      kickstand: [with a ring kickstand, with a bar kickstand]
    options:
      color: [black, white, blue, red, green, pink, purple]
      screen size: [5.4 inch, 5.8 inch, 6.1 inch, 6.7 inch, 6.9 inch]
    blurbs:
      - Stands between your phone and everyday scuffs.
      - Gives a familiar phone a new look.
      - Made for life in pockets and bags.
    reviews:
      - The cutouts line up with my ports.
      - My phone has stayed free of scratches.
      - Hard to get off once it is on.
      - Pocket lint gathers around the inside edge.
  - name: charging cable
    split: train
    synonyms: [charger cord, charging lead, charge cord, USB cable]
    price: [6, 32]
    attributes:
      cord profile: [flat, round]
      jacket: [nylon, silicone, PVC]
      device plug: [with a single USB-C device plug, with a single micro-USB device plug]
      plug housings: [with aluminum plug housings, with plastic plug housings]
    options:
      length: [1 ft, 3 ft, 6 ft, 10 ft]
      color: [black, white, gray, red, blue, green]
    blurbs:
      - A spare for the desk, the car or the nightstand.
      - Connects your device to its charger.
      - Replaces the cord that always goes missing.
    reviews:
      - Charges every time without any wiggling.
      - Still working after months of daily use.
      - The plug was a tight fit at first.
      - Kept the kinks from its packaging for a week.
  - name: webcam
    split: train
    synonyms: [web camera, computer camera, video call camera]
    price: [20, 160]
    attributes:
      shape: [cylindrical, rectangular, spherical]
      focus: [autofocus, fixed-focus]
      privacy cover: [with a sliding privacy cover, with a flip-down privacy cover]
      cable: [with a detachable cable, with a permanently attached cable]
    options:
      resolution: [720p, 1080p, 1440p, 4K]
      color: [black, white, gray, pink, blue]
    blurbs:
      - Puts your face in the meeting.
      - For classes, interviews and calls with family.
      - Adds video to your desktop setup.
    reviews:
      - My meeting software found it right away.
      - Skin tones look natural in daylight.
      - The picture gets grainy in a dim room.
      - Took some fiddling to get the angle right.
  - name: fitness tracker
    split: dev
    synonyms: [activity tracker, fitness watch, step counter, activity band]
    price: [25, 180]
    attributes:
      finish: [matte, glossy]
      face: [with a round face, with a rectangular face]
      band: [with a silicone band, with a leather band, with a nylon band, with a steel band]
      clasp: [with a buckle clasp, with a magnetic clasp]
    options:
      color: [black, white, gray, blue, pink, green]
      band size: [small, medium, large, XL]
    blurbs:
      - Counts your steps from morning to night.
      - See how much you moved today.
      - Turns a daily walk into a habit you can follow.
    reviews:
      - Gets me out for an extra lap around the block.
      - The weekly totals keep me honest.
      - It counts chopping vegetables as walking.
      - The menus took a few days to learn.
  - name: flash drive
    split: dev
    synonyms: [thumb drive, memory stick, pen drive, USB stick]
    price: [7, 60]
    attributes:
      finish: [matte, glossy]
      housing: [metal, plastic, wooden]
      connector: [with a single USB-A connector, with a single USB-C connector]
      cover: [with a swivel cover, with a pull-off cover, with a sliding cover]
    options:
      capacity: [32 GB, 64 GB, 128 GB, 256 GB, 512 GB]
      color: [black, white, gray, blue, red, green]
    blurbs:
      - Carry your files from one computer to the next.
      - Keeps a spare copy of the documents that matter.
      - Hand over photos without waiting for an upload.
    reviews:
      - Showed up on my computer straight away.
      - Every file I copied has opened fine.
      - Gets warm during long transfers.
      - I keep misplacing it on my desk.
  - name: computer monitor
    split: test
    synonyms: [monitor, computer screen, PC display, external display]
    price: [110, 750]
    attributes:
      curvature: [curved, flat]
      panel: [IPS, VA, OLED, TN]
      screen finish: [with a matte screen, with a glossy screen]
      stand: [with a height-adjustable stand, with a fixed-height stand]
    options:
      screen size: [22 inch, 24 inch, 27 inch, 32 inch]
      refresh rate: [60 Hz, 75 Hz, 120 Hz, 144 Hz, 240 Hz]
    blurbs:
      - Gives your windows room to spread out.
      - For spreadsheets by day and movies by night.
      - Use it as your main display or beside a laptop.
    reviews:
      - Working with two documents open is much easier.
      - I could not find a single dead pixel.
      - The settings menu is clumsy to get around.
      - The ports are awkward to reach.
  - name: laptop sleeve
    split: test
    synonyms: [laptop case, notebook sleeve, laptop pouch, computer sleeve]
    price: [12, 70]
    attributes:
      pattern: [striped, floral, plaid, polka-dot]
      opening: [top-loading, side-loading]
      material: [neoprene, leather, felt, canvas]
      closure: [with a zip closure, with a snap closure, with a string-tie closure]
    options:
      size: [11 inch, 13 inch, 14 inch, 15 inch, 16 inch]
      color: [black, gray, brown, blue, green, pink]
    blurbs:
      - Keeps keys and pens away from your laptop.
      - An extra layer for the trip to work or class.
      - Slip your computer in and head out.
    reviews:
      - My laptop has no scratches after a semester.
      - The stitching is neat all the way around.
      - There is no room for my charger.
      - It was a snug fit for the first few days.
