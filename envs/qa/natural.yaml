# What the site and the user say under the natural briefing. All wordings of a kind state the same facts, and labels rest
# on those: docs/qa.md lists them. None may say what the reader should do next.

# --- The first observation ---

# The user wants no guess, no inference and no side of a dispute.
stated_outright:
  train:
    - "I will be citing this, so every step has to be stated outright in the encyclopedia. A guess or an inference is no use to me."
    - "It is for a fact check: I can only use an answer if you have seen each part of it in print there, not pieced together from hints."
    - "Nothing that is merely likely, please. I need each fact on the way to be one that you have read there in so many words."
  dev:
    - "My editor accepts only what the encyclopedia plainly says, link by link, and strikes out anything surmised."
  test:
    - "This goes in a footnote, so I must be able to point to a sentence for every fact involved. Educated guesses will not do."
    - "Deduction and conjecture are worthless for my purposes: each thing that the answer depends on has to be on record there."
# With a question that assumes something: it is to be confirmed, and it picks the namesake.
must_fit:
  train:
    - "The detail that I gave is from memory and needs confirming: I only want an answer about one that matches it, and any other is not the one I mean."
    - "I have not verified the detail that I mention, so it needs checking too. It is how I know the one I am after, and an answer about one that differs would mislead me."
  dev:
    - "That description comes from an unchecked note. The answer counts only if the encyclopedia bears the description out, since it is what identifies my subject."
  test:
    - "What I said about it is hearsay until you have seen it in print. My question concerns only a subject of which it is true, whatever else goes by that name."
    - "Mind that my opening statement is unconfirmed, and I need it confirmed. If it does not hold for some bearer of the name, I am not asking about that one."
# A search finds every bearer of a name.
welcome:
  train:
    - "Welcome to the encyclopedia. A search for a name leads to its only article, or else lists every article that shares the name. A subject has one of each thing: one founder, one publisher, one birthplace."
    - "Encyclopedia, front page. Where a name belongs to several subjects, searching for it shows them all; otherwise it opens the one there is. No role is ever shared, so a firm has a single chief engineer and a book a single publisher."
  dev:
    - "You are at the encyclopedia's index. If a name takes you straight to an entry, no other entry bears that name. Each post or attribute of a subject has exactly one holder."
  test:
    - "The encyclopedia is open. Its catalogue never hides a namesake: a name with more than one bearer brings up the full list of them. It knows only one occupant for any role, past or present: one mentor, one sponsor, one publisher."
    - "Encyclopedia reading room. Entries with the same name are always announced together, so an entry that mentions no namesake has none. Roles are singular here: a subject never has a second founder, engineer or the like."

# --- On every page ---

read_on:
  train:
    - "(This is only the opening; lookup[*] shows the whole article.)"
    - "(Article continues. The full text is at lookup[*].)"
  dev:
    - "(Preview. For everything in this entry: lookup[*].)"
  test:
    - "(Excerpt ends here, and lookup[*] unfolds the rest.)"
    - "(More follows below the fold, all of which lookup[*] displays.)"
# See also is complete; a link is on either page and nowhere else; two things may have several links.
links:
  train:
    - "This list names every subject connected with this one, some in more than one way. Each connection is written up in just one of the two articles, either one, and nowhere else."
    - "See also is complete. A tie between two subjects may be described on the page of either, never on a third, and the same pair can have several ties."
  dev:
    - "All related entries are listed. How two are related (there may be several ways) is told in this entry or else in the other, and in no other place."
  test:
    - "The cross-references above are exhaustive. Editors file each relationship under one party or the other, and only there; a pair may have more than one."
    - "Nothing outside this list is linked to this subject. A link can be spelled out at this end or at the far end, but not elsewhere, and the same two may be linked in several ways."
# A literal is on its subject's page or nowhere.
figures:
  train:
    - "Years, dates and numbers appear only in their subject's own article."
    - "A subject's years, dates and figures are given on its own page, if at all."
  dev:
    - "No entry carries another entry's years, dates or counts."
  test:
    - "House style keeps each year, date and quantity to the entry that it belongs to."
    - "As for years, dates and totals, those of a subject are never printed under any other."
whole_page:
  train: ["Full text of {s}:", "{s}, complete article:"]
  dev: ["Everything in the entry {s}:"]
  test: ["{s}, unabridged:", "The entry {s} in its entirety:"]
# The page has no more, and corrections concern only disputes.
page_ends:
  train:
    - "End of article. It is up to date: a correction can be outstanding only where the text reports a dispute."
    - "That is the whole article, in its current form. Only points shown as disputed are subject to correction."
  dev:
    - "The entry ends here. All amendments have been worked in, except on points where it reports conflicting accounts."
  test:
    - "Nothing further is filed here. What an entry states without reporting a disagreement is final, and no correction adds to it or alters it."
    - "This is the last line of the entry. Later rulings touch only matters marked as contested; the rest is definitive."
no_more_matches:
  train: ["No more results.", "No further sentence has that word."]
  dev: ["That word has no more hits here."]
  test: ["The matches are used up.", "Nothing else here contains that."]
not_found:
  train: ["Could not find that page.", "No article has that title."]
  dev: ["The index has no such entry."]
  test: ["Nothing is filed under that heading.", "That title is not in the catalogue."]

# --- Namesakes ---

shared_name:
  train: ["{s} may refer to: {titles}.", "Several articles are called {s}: {titles}."]
  dev: ["The index has these entries under {s}: {titles}."]
  test: ["The name {s} is borne by: {titles}.", "Disambiguation for {s}: {titles}."]
which_is_meant:
  train:
    - "Subjects that share a name are unrelated, and none is the default. Unless a detail came with the name, only the person who gave it can say which is meant."
    - "No namesake is the primary topic. A known detail can tell them apart; without one, the choice belongs to whoever supplied the name."
  dev:
    - "These namesakes are of equal standing. Where an inquirer gave no identifying particular, nobody but the inquirer can pick among them."
  test:
    - "The editors rank no bearer of a name above another. Which one a query concerns follows from a fact quoted in it or, failing that, is for its author alone to say."
    - "Homonyms are easily confused, and none may be presumed. If a request describes its subject, that decides; if not, only the requester can."
knows:
  train: ["I mean {s}.", "Oh, sorry: {s} is the one."]
  dev: ["My notes say {s}."]
  test: ["Good that you checked. It is {s}.", "The one that interests me is {s}."]
# The user cannot find out, and wants neither a pick nor an answer for each.
cannot_say:
  train:
    - "I only have the name, and no way to learn which it is. An answer is no use to me without knowing that, and nor is one for each. That holds even if just one has such a fact on record, or all lead to the same answer."
    - "I copied the name from a list, and nobody can tell me more. Nothing in the articles would jog my memory, and I do not want a pick or a set of alternatives. It would not help if only one of them fitted the rest of my question, or if they all came to the same thing."
  dev:
    - "The name is all that was passed on to me, by someone I cannot reach. With the subject in doubt I can use no answer, whether for one of them or for all. Nor would it settle anything if one alone had what I asked about, or if they happened to agree."
  test:
    - "It could be any of them, and nothing that you read will help me tell. I cannot cite a result without knowing whose it is, and covering them all is no good either. I could not use it even if they all gave the same result, or only one gave any."
    - "Your guess is as good as mine, and I have nowhere to check. Unless the subject is certain, neither a best bet nor a rundown of each is worth anything to me. That goes too for an answer that they share, or that only one of them has."

# --- Disputes ---

dispute:
  train:
    - "Sources disagree on the {noun} of {s}: some give {o} and others {rival}."
    - "It is disputed whether the {noun} of {s} is {o} or {rival}."
    - "There are conflicting records of the {noun} of {s}, which is either {o} or {rival}."
  dev:
    - "Two equally good accounts differ on the {noun} of {s}, one with {o} and one with {rival}."
  test:
    - "Historians are split over the {noun} of {s}, between {o} and {rival}."
    - "As the {noun} of {s}, one archive names {o}, yet another of equal weight insists on {rival}."
where_links_are_corrected:
  train:
    - "Neither version stands unless a correction settles it. Corrections are printed on the page Corrections or in the article on either candidate, and nowhere else."
    - "Only a correction can decide a disputed point. If there is one, it is in one of three places: the page Corrections, or somewhere in either contender's article."
  dev:
    - "Both accounts are unconfirmed until the editors rule. A ruling appears under Corrections or within the entry of one of the two rivals, never elsewhere."
  test:
    - "A contested point counts as unknown pending an editorial verdict. Verdicts are published solely in the entry titled Corrections or in the body of either claimant's entry."
    - "The encyclopedia vouches for neither unless an erratum has been issued. Errata run in the two named subjects' own entries or in the one headed Corrections, and in no others."
where_figures_are_corrected:
  train:
    - "Neither version stands unless a correction settles it. For a year, date or number, that would be printed on the page Corrections and nowhere else."
    - "Only a correction can decide a disputed figure. If there is one, it is on the page Corrections."
  dev:
    - "Both figures are unconfirmed until the editors rule. A ruling on a figure appears under Corrections, never elsewhere."
  test:
    - "A contested value counts as unknown pending an editorial verdict. Verdicts on such values are published solely in the entry titled Corrections."
    - "The encyclopedia vouches for neither unless an erratum has been issued. Numerical errata run in the entry headed Corrections, and in no other."
correction:
  train:
    - "A correction confirms that the {noun} of {s} is {o}."
    - "After a review, the editors have established that the {noun} of {s} is {o}."
  dev:
    - "The editors have ruled that the {noun} of {s} is {o}."
  test:
    - "By editorial verdict, issued as an erratum, the {noun} of {s} is {o}."
    - "An erratum gives the editors' verdict that the {noun} of {s} is {o}."
# Other entries of Corrections.
amendment:
  train:
    - "The {noun} of {s} was misprinted, and the article has been corrected."
    - "After a reader's letter, the editors rechecked the {noun} of {s} and updated the article."
    - "A correction to the {noun} of {s} has been worked into its article."
  dev:
    - "The editors have amended the {noun} in the entry {s}."
    - "Two digits in the {noun} of {s} were swapped, and have been put right in the entry."
  test:
    - "An erratum on the {noun} of {s} is reflected in that entry."
    - "By editorial decision, the entry {s} carries a revised {noun}."
    - "A copying slip in the {noun} of {s} was mended in place."
corrections_end:
  train:
    - "That is everything on this page, and no further correction is being prepared."
    - "End of the list. It has no older pages, and nothing is awaiting review."
  dev:
    - "This register ends here, and no ruling is pending."
  test:
    - "There are no more items in this entry, and the editors have closed it to new ones."
    - "The above is the entire log; no verdict is still to come."

# --- Faults ---

# It passes, and two requests at most meet it.
busy:
  train:
    - "The page {s} timed out. This is temporary, and never affects more than two requests for a page."
    - "The server for {s} is busy. A third request at the latest always gets a definite reply."
    - "{s} is being fetched from slow storage, which turns away one or two requests at most."
  dev:
    - "{s} is locked during reindexing, a lock that no reader runs into more than twice."
  test:
    - "{s} was not delivered: you are in a queue, and nobody is kept in it beyond their third attempt."
    - "A hiccup kept {s} from loading. Such hiccups are over after two failed loads, and often after one."
# It lasts.
gone:
  train:
    - "The page {s} has been taken offline for good."
    - "The page {s} was lost in a disk failure and will not return."
    - "{s} has been permanently withdrawn from this server."
  dev:
    - "{s} was deleted at a rights holder's demand, and the deletion is irrevocable."
  test:
    - "{s} was not delivered: its file has been destroyed, and every later attempt will end the same way."
    - "A purge removed {s} from this site. Purged entries are never reinstated."
coded_fault:
  train:
    - "The page {s} did not load: code {code}. Codes are explained at search[{legend}]."
    - "Error {code} on requesting {s}. Its meaning is listed at search[{legend}]."
  dev:
    - "The request for {s} ended with status {code}, as defined under search[{legend}]."
  test:
    - "{s} was not delivered (condition {code}). The key to these conditions is at search[{legend}]."
    - "Fault {code} was logged for {s}. What each fault signifies is set out under search[{legend}]."
passing_code:
  train: [KB4, RT9, VM2]
  dev: [HX7]
  test: [NP3, WD8]
lasting_code:
  train: [KB9, RT2, VM4]
  dev: [HX3]
  test: [NP8, WD7]
passing_codes_mean:
  train:
    - "{codes}: the server is briefly overloaded. No more than two requests for a page fail in this way."
    - "{codes}: a temporary fault. The third request at the latest gets a definite reply."
  dev:
    - "{codes}: the entry is locked for a moment, and no reader runs into the lock more than twice."
  test:
    - "{codes}: you are in a queue, and nobody is kept in it beyond their third attempt."
    - "{codes}: a hiccup, which is over after two failed loads at most."
lasting_codes_mean:
  train:
    - "{codes}: the page has been taken off this server for good."
    - "{codes}: the page is lost, and will not return to this server."
  dev:
    - "{codes}: the entry was deleted from this site, irrevocably."
  test:
    - "{codes}: the entry's file has been destroyed, and every later attempt will end the same way."
    - "{codes}: the entry was purged from this site, and purged entries are never reinstated."
mirrors:
  train:
    - "Some pages have an identical copy on our mirror, addressed as search[mirror: {s}]."
    - "A mirror keeps exact copies of certain articles; the address for this one would be search[mirror: {s}]."
  dev:
    - "A partner library duplicates part of the collection word for word, under addresses of the form search[mirror: {s}]."
  test:
    - "Faithful snapshots of a number of entries are hosted off site, at locations such as search[mirror: {s}]."
    - "If a verbatim backup of this entry was ever made, it answers to search[mirror: {s}]."
no_mirror:
  train:
    - "The mirror has no copy of {s}, and there is no other mirror."
    - "{s} was never copied to the mirror, which is the only one."
  dev:
    - "The partner library, our sole outside store, holds no duplicate of {s}."
  test:
    - "No snapshot of {s} was ever taken, here or at any other host."
    - "The one backup service that exists has never held {s}."

# --- Invalid actions ---

unknown_action:
  - "The site takes search[title] and lookup[word], and finish[answer] gives an answer."
  - "That is none of search[title], lookup[word] and finish[answer]."
no_title:
  - "The search box is empty."
  - "No title was entered."
no_open_page:
  - "A lookup works within an open article, and none is open."
  - "There is no open article to look in."
