package tilelayout

import "example.com/lxsh/internal/tilelayout"

type Layout = tilelayout.Layout

var New = tilelayout.New

type Note = tilelayout.Note
