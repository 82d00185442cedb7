package storage

// Share maps a read-only region over the very bytes of r, which belongs to
// another memory and must not change while g is in use. Nothing in g may lie at
// its address.
func (g *Global) Share(r *Region) {
	twin := *r
	twin.global, twin.readOnly, twin.unmap = g, true, nil
	g.regions.Set(twin.End()-1, &twin)
	g.mappedBytes += len(twin.data)
}
