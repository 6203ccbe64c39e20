package report

import _ "embed" // for Style

// Style is the report's style sheet, for other pages that should look like it.
// It lays out header > .bar > .brand, main, footer, .card, .tiles, .notice,
// .muted, tables and figures.
//
//go:embed page/style.css
var Style string
