#let report = json(bytes(sys.inputs.report))
#let figures = json(bytes(sys.inputs.figures))
#let accent = rgb("#0b4f7a")
#let muted = rgb("#555e6b")

#set document(title: report.title)
#set page(paper: "a4", margin: (x: 20mm, y: 19mm), numbering: "1")
#set text(font: ("DejaVu Sans",), size: 8.8pt, ligatures: false)
#set par(leading: 0.6em, spacing: 0.95em)
#set list(spacing: 0.7em)
#show heading: set text(fill: accent)
#show heading.where(level: 1): set text(size: 12.5pt)
#show heading.where(level: 2): set text(size: 9.8pt)
#show heading: set block(above: 1.6em, below: 0.8em)

#let caption(item) = text(size: 8pt, fill: muted)[#strong(item.label + ".") #item.caption]

// A very long word, such as a checksum, may break rather than run out of its cell.
#let cell(content) = content.replace(regex("\\S{29,}"), word => word.text.clusters().chunks(14).map(c => c.join()).join("\u{200b}"))

#let unbroken(interval) = interval.replace(" to ", "\u{a0}to\u{a0}")

#let tabulate(item) = block(above: 1.3em, below: 1.3em, breakable: item.rows.len() > 14, {
  block(sticky: true, below: 0.6em, caption(item))
  set text(size: if item.header.len() > 6 { 6.9pt } else { 7.5pt })
  table(
    columns: item.header.len(),
    align: (column, _) => if column in item.numeric { right } else { left },
    inset: (x: 4pt, y: 3.4pt),
    stroke: (_, row) => (bottom: if row == 0 { 0.7pt + accent } else { 0.3pt + luma(215) }),
    table.header(..item.header.map(title => strong(cell(title)))),
    ..item.rows.map(row => row.enumerate().map(((at, text)) => cell(if at in item.numeric { unbroken(text) } else { text }))).flatten(),
  )
})

#let show-block(item) = {
  if item.kind == "paragraph" and item.lead {
    block(fill: rgb("#eef5fa"), stroke: (left: 2pt + accent), inset: 7pt, width: 100%, sticky: true, item.text)
  } else if item.kind == "paragraph" {
    par(item.text)
  } else if item.kind == "bullets" {
    list(tight: false, ..item.items)
  } else if item.kind == "heading" {
    heading(level: 2, item.text)
  } else if item.kind == "table" {
    tabulate(item)
  } else {
    block(above: 1.3em, below: 1.3em, breakable: false, {
      image(bytes(figures.at(item.file)), format: "svg", width: 100%, alt: item.caption)
      caption(item)
    })
  }
}

#text(size: 17pt, weight: "bold", fill: accent, report.title)

#text(fill: muted, report.subtitle)

#report.summary.map(show-block).join()
#pagebreak(weak: true)
#outline(depth: 1)
#for section in report.sections {
  heading(level: 1, section.label + ". " + section.title)
  section.blocks.map(show-block).join()
}
