package check

import (
	"fmt"
	"slices"

	"example.com/lxsh/machine/isa"
)

// maxSettings is how many times a body is walked with the values of its bounds
// and arguments. Later headers give it only their signature and their sizes.
const maxSettings = 64

// bodyResults holds what the walks of a program's bodies have found. Many
// headers may share a body, and one header may run it many times, so a body is
// walked only once under each setting.
type bodyResults struct {
	// headerCount counts the headers that name each body, and walkCount its walks.
	headerCount, walkCount map[*isa.Body]int
	// walks holds the findings of each walk, and walkIndex finds a walk there.
	walks     [][]Finding
	walkIndex map[walkKey]int
	// walksOf lists, for each header, its walks that found something.
	walksOf map[*isa.Header][]int
}

type walkKey struct {
	body *isa.Body
	setting
}

func newBodyResults(p *isa.Program) bodyResults {
	r := bodyResults{
		headerCount: map[*isa.Body]int{}, walkCount: map[*isa.Body]int{},
		walkIndex: map[walkKey]int{}, walksOf: map[*isa.Header][]int{},
	}
	for _, h := range p.Headers {
		if h.Kind.Family() == isa.VectorFamily {
			r.headerCount[h.Body]++
		}
	}
	return r
}

// checkBody walks a header's body under a setting, unless that has been done.
func (r *bodyResults) checkBody(h *isa.Header, s setting, tiles blankTiles) {
	if !s.hasGroups() {
		return
	}
	key := walkKey{h.Body, s}
	if _, done := r.walkIndex[key]; !done && r.walkCount[h.Body] >= maxSettings {
		key.setting = setting{sig: s.sig, sizes: s.sizes}
	}
	i, done := r.walkIndex[key]
	if !done {
		i = len(r.walks)
		r.walks = append(r.walks, walkBody(isa.Entry{Body: h.Body}, key.setting, tiles))
		r.walkIndex[key] = i
		r.walkCount[h.Body]++
	}
	if len(r.walks[i]) > 0 && !slices.Contains(r.walksOf[h], i) {
		r.walksOf[h] = append(r.walksOf[h], i)
	}
}

// findings returns all that the checker has found. A finding that a shared body
// has under only some of its headers is given once for each, and names it.
func (c *programChecker) findings() []Finding {
	// Headers with the same walks have the same findings, and are counted together.
	type headerGroup struct {
		headers []*isa.Header
		found   findingList
	}
	groups := map[string]*headerGroup{}
	for h, walks := range c.walksOf {
		key := fmt.Sprint(walks)
		if groups[key] == nil {
			groups[key] = new(headerGroup)
			for _, i := range walks {
				groups[key].found.add(c.walks[i]...)
			}
		}
		groups[key].headers = append(groups[key].headers, h)
	}
	headersWith := map[findingKey]int{}
	for _, g := range groups {
		for _, f := range g.found.list {
			headersWith[f.key()] += len(g.headers)
		}
	}

	all := c.found.list
	for _, g := range groups {
		for _, f := range g.found.list {
			if headersWith[f.key()] == c.headerCount[g.headers[0].Body] {
				all = append(all, f)
				continue
			}
			for _, h := range g.headers {
				named := f
				named.remark("under the header on %v", headerPlace(h))
				all = append(all, named)
			}
		}
	}
	return all
}
