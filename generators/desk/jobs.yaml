# The kinds of job. A ticket takes its items from the top of `services`, so a parent comes before what is booked `after` it.
# per: one item for each `person`, or one item whose quantity is the number of `people`, of `guests`, or 1 for the `job`.
# An item for a person is timed, and lasts `minutes`. `cap` is the range of the policy's price cap, in whole units.
# `spec` is what the ticket sets a minimum for, out of `grades`. `extras` are fields that decide nothing.
trip:
  area: travel
  document: passport
  services:
    - {name: return_flight, code: FL, per: person, minutes: [95, 215], cap: [380, 720], suffix: Air,
       spec: baggage_kg, grades: [8, 15, 20, 23, 30], products: [Economy Saver, Economy Classic, Economy Plus],
       extras: {aircraft: [A320, A220, B737, E195], meal: [none, snack, hot], co2_kg: [148, 203, 261, 330]}}
    - {name: hotel_room, code: HT, per: people, cap: [260, 520], suffix: Hotels,
       spec: room_m2, grades: [12, 16, 18, 22, 28], products: [Single whole stay, Double whole stay, Studio whole stay],
       extras: {breakfast: [included, extra, none], check_in: ["14:00", "15:00"], floor: [1, 2, 4, 7]}}
    - {name: airport_transfer, code: TR, per: people, after: return_flight, cap: [45, 95], suffix: Cars,
       spec: free_wait_minutes, grades: [10, 20, 30, 45, 60], products: [Saloon, Estate, Electric car],
       extras: {meeting_point: [arrivals hall, kerbside, car park B], colour: [black, silver], water: [true, false]}}
    - {name: meeting_room, code: MR, per: job, cap: [300, 650], suffix: Offices,
       spec: seats, grades: [4, 8, 10, 12, 16], products: [Boardroom, Workshop room, Corner suite],
       extras: {screen: [55 inch, 75 inch, projector], daylight: [true, false], layout: [table, horseshoe]}}
    - {name: travel_insurance, code: IN, per: people, cap: [30, 70], suffix: Mutual,
       spec: cover_thousands, grades: [50, 100, 250, 500, 750], products: [Single trip, Business trip, Trip plus],
       extras: {helpline: [24h, office hours], claims: [online, by post], winter_sports: [true, false]}}
    - {name: fair_pass, code: FP, per: people, cap: [180, 420], suffix: Tickets,
       spec: halls, grades: [1, 2, 3, 4, 6], products: [Visitor pass, Trade pass, Delegate pass],
       extras: {delivery: [e-ticket, collect at door], cloakroom: [true, false], catalogue: [print, app]}}
event:
  area: events
  document: safety_card
  services:
    - {name: hall, code: VN, per: job, cap: [1800, 4200], suffix: Venues,
       spec: floor_m2, grades: [90, 140, 180, 220, 300], products: [Garden hall, Loft, Auditorium],
       extras: {step_free: [true], parking: [none, street, garage], ceiling_m: [3.1, 4.5, 6.0]}}
    - {name: dinner, code: CT, per: guests, after: hall, cap: [38, 75], suffix: Catering,
       spec: vegetarian_dishes, grades: [1, 2, 3, 4, 6], products: [Buffet, Three courses, Sharing plates],
       extras: {tableware: [china, compostable], staff: [2, 4, 5], coffee: [included, extra]}}
    - {name: rehearsal, code: RH, per: person, minutes: [45, 105], after: hall, cap: [160, 340], suffix: Stage,
       spec: technicians, grades: [0, 1, 2, 3, 4], products: [Run-through, Sound check, Coached rehearsal],
       extras: {recording: [true, false], prompter: [true, false], lectern: [wood, glass]}}
    - {name: sound_system, code: AV, per: job, after: hall, cap: [420, 900], suffix: Audio,
       spec: microphones, grades: [1, 2, 4, 6, 8], products: [Speech kit, Panel kit, Stage kit],
       extras: {mixer: [analogue, digital], cabling: [floor, ceiling], weight_kg: [38, 64, 110]}}
    - {name: shuttle_seat, code: SH, per: guests, cap: [12, 28], suffix: Coaches,
       spec: departures, grades: [1, 2, 3, 4, 5], products: [Minibus, Coach, Electric bus],
       extras: {wifi: [true, false], pick_up: [main station, head office], livery: [white, blue]}}
    - {name: name_badge, code: BD, per: guests, cap: [6, 14], suffix: Print,
       spec: card_gsm, grades: [160, 250, 300, 350, 400], products: [Clip badge, Lanyard badge, Magnet badge],
       extras: {finish: [matt, gloss], recycled: [true, false], proof: [pdf, none]}}
equipment:
  area: equipment
  document: work_permit
  services:
    - {name: laptop, code: LT, per: people, cap: [1100, 1900], suffix: Systems,
       spec: memory_gb, grades: [8, 16, 24, 32, 64], products: [Book 14, Pro 15, Slim 13],
       extras: {colour: [grey, silver, black], weight_kg: [1.2, 1.4, 1.8], charger_w: [45, 65, 96]}}
    - {name: setup_session, code: IT, per: person, minutes: [40, 100], after: laptop, cap: [90, 190], suffix: Support,
       spec: aftercare_days, grades: [0, 7, 14, 30, 60], products: [Desk-side setup, Guided setup, Full onboarding],
       extras: {handout: [pdf, print], room: [IT bar, own desk], survey: [true, false]}}
    - {name: monitor, code: MN, per: people, cap: [220, 460], suffix: Displays,
       spec: inches, grades: [22, 24, 27, 30, 34], products: [Office panel, Studio panel, Hub panel],
       extras: {stand: [tilt, height and tilt], energy_class: [C, D, E], speakers: [true, false]}}
    - {name: software_licence, code: SW, per: people, after: laptop, cap: [140, 380], suffix: Software,
       spec: storage_gb, grades: [50, 100, 250, 500, 1000], products: [Team plan, Business plan, Suite],
       extras: {term: [12 months], support: [email, chat], sign_on: [SAML, OIDC]}}
    - {name: desk_chair, code: CH, per: people, cap: [280, 620], suffix: Furniture,
       spec: warranty_years, grades: [1, 2, 3, 5, 10], products: [Task chair, Mesh chair, High back],
       extras: {fabric: [mesh, wool], castors: [soft, hard], assembled: [true]}}
    - {name: headset, code: HS, per: people, cap: [70, 190], suffix: Audio,
       spec: battery_hours, grades: [6, 12, 18, 24, 36], products: [On-ear, Over-ear, Mono],
       extras: {case: [true, false], dongle: [USB-A, USB-C], colour: [black, sand]}}
