package storage

// Renew makes a tile that nobody holds any longer as good as a new one of its
// size, all of which is wanted.
func (t *Tile) Renew() {
	*t = Tile{data: t.data, written: t.written, length: len(t.data)}
	t.Reset()
}
