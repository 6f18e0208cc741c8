// Cards of the usual size for playing cards, nine to a page, with cut marks.

#import "parts.typ": *

#let (card-width, card-height, edge) = (63mm, 88mm, 4mm)
#let (width, height) = (card-width - 2 * edge, card-height - 2 * edge)

#let cards(sheet, paper) = context {
  let face(title, pieces, foot, points) = {
    set text(size: points)
    block(width: 100%, fill: black, inset: 0.5em, text(fill: white, weight: "bold", size: 1.2em, title))
    set block(spacing: 0.85em)
    for piece in pieces { context show-block(piece, width, height) }
    v(0.7em)
    v(1fr)
    block(width: 100%, above: 0pt, stroke: (top: 0.5pt), inset: (top: 0.45em), text(size: floor, foot))
  }
  let fits(..parts) = measure(face(..parts), width: width).height <= height

  // A card takes the largest type that fits. One that fits in none goes on to a second.
  let faces = ()
  for section in sheet.sections { for panel in section.panels {
    let foot = (sheet.title, section.title).filter(name => name != "").join(" · ") + linebreak() + signs(sheet.legend)
    let title = panel.title + mark(panel)
    let sizes = range(calc.floor((size - floor) / 0.5pt) + 1).map(step => size - step * 0.5pt)
    let points = sizes.find(points => fits(title, panel.blocks, foot, points))
    let pieces = panel.blocks
    if points == none {
      points = floor
      pieces = ()
      let all = panel.blocks.map(part => {
        if part.kind == "listing" { part.items.map(item => part + (items: (item,))) } else { part }
      })
      for piece in all.flatten() {
        if pieces.len() > 0 and not fits(title, pieces + (piece,), foot, points) {
          faces.push(face(title, pieces, foot, points))
          (title, pieces) = (panel.title + " (continued)", ())
        }
        pieces.push(piece)
        if not fits(title, pieces, foot, points) [#metadata(panel.index)<overfull>]
      }
    }
    faces.push(face(title, pieces, foot, points) + place(panel-end(panel)))
  } }

  let (x, y) = ((paper.first() - 3 * card-width) / 2, (paper.last() - 3 * card-height) / 2)
  let cut(start, end) = place(line(start: start, end: end, stroke: 0.4pt))
  set page(width: paper.first(), height: paper.last(), margin: (x: x, y: y - 0.1mm))
  for (index, some) in faces.chunks(9).enumerate() {
    if index > 0 { pagebreak() }
    let (across, down) = (calc.min(3, some.len()), calc.ceil(some.len() / 3))
    for at in range(across + 1).map(step => step * card-width) {
      cut((at, -3.5mm), (at, -0.8mm))
      cut((at, down * card-height + 0.8mm), (at, down * card-height + 3.5mm))
    }
    for at in range(down + 1).map(step => step * card-height) {
      cut((-5mm, at), (-0.8mm, at))
      cut((across * card-width + 0.8mm, at), (across * card-width + 5mm, at))
    }
    grid(columns: (card-width,) * 3, rows: card-height, ..some.map(face => block(
      width: 100%, height: 100%, inset: edge, stroke: (paint: luma(190), thickness: 0.3pt, dash: "dotted"), face,
    )))
  }
}
