// A sheet, from the JSON of its model.

#import "parts.typ": sans, setup, size
#import "cards.typ": cards
#import "pages.typ": pages

#let sheet = json(bytes(sys.inputs.sheet))
#let paper = (a4: (210mm, 297mm), letter: (8.5in, 11in)).at(setup.paper)

// PDF/A demands a date; a fixed one keeps the bytes the same.
#set document(title: sheet.title, keywords: setup.notice, date: datetime(year: 1970, month: 1, day: 1))
#set text(font: sans, size: size, number-width: "tabular", hyphenate: false)
#set par(leading: 0.46em, spacing: 0.65em)
#set block(spacing: 0.65em)
#(if sheet.layout == "cards" { cards } else { pages })(sheet, paper)
