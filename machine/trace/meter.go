package trace

import "example.com/lxsh/machine"

// maxPending is how many observers may hold a tally, and so keep a program
// alive, before a meter adds their tallies up.
const maxPending = 256

// Meter adds up the statistics of any number of blocks. It needs no events, so
// the blocks run on all their threads, and it keeps none of them. The zero Meter
// is ready. It is for one goroutine at a time.
type Meter struct {
	total Stats
	// pending lists the observers whose tallies are not in the total yet.
	pending []*meterObserver
	// open holds the runs whose counters may still change: those that have not
	// ended, and the latest to fault, which stepping back would revive.
	open        map[*machine.Run]*meterObserver
	lastFaulted *machine.Run
}

// Observer returns an observer that adds to the meter. The namer, which may be
// nil, is for the lines of the one program whose blocks it is to be told of.
func (m *Meter) Observer(name RowNamer) machine.Observer {
	return &meterObserver{meter: m, name: name}
}

// Stats returns the statistics so far, those of paused blocks included.
func (m *Meter) Stats() Stats {
	m.addUp()
	var s Stats
	s.Add(m.total)
	for r, o := range m.open {
		new(tally).addTo(&s, o.name, r)
	}
	return s
}

func (m *Meter) addUp() {
	for _, o := range m.pending {
		o.tally.addTo(&m.total, o.name)
		o.tally, o.isPending = tally{}, false
	}
	m.pending = nil
}

// settle moves a run's counters into its observer's tally, if the run is open.
func (m *Meter) settle(r *machine.Run) {
	if o := m.open[r]; o != nil {
		o.ownTally().addCounts(r)
		delete(m.open, r)
	}
}

type meterObserver struct {
	meter     *Meter
	name      RowNamer
	tally     tally
	isPending bool
}

// ownTally returns the observer's tally, to add to.
func (o *meterObserver) ownTally() *tally {
	if m := o.meter; !o.isPending {
		if len(m.pending) == maxPending {
			m.addUp()
		}
		m.pending, o.isPending = append(m.pending, o), true
	}
	return &o.tally
}

func (*meterObserver) Wants(r *machine.Run) machine.Interest {
	interest := wantedForStats(r)
	interest.Transient = true
	return interest
}

func (o *meterObserver) Begin(r *machine.Run) error {
	if o.meter.open == nil {
		o.meter.open = map[*machine.Run]*meterObserver{}
	}
	o.meter.open[r] = o
	o.ownTally().begin(r)
	return nil
}

func (o *meterObserver) Instruction(r *machine.Run, ev *machine.Event) error {
	o.ownTally().addWhole(r, ev)
	return nil
}

// Rewind has no counts to take back, since the run's own counters do that.
func (o *meterObserver) Rewind(r *machine.Run) error {
	if o.meter.lastFaulted == r {
		o.meter.lastFaulted = nil
	}
	return nil
}

func (o *meterObserver) End(r *machine.Run) error {
	m := o.meter
	if r.Status() == machine.Faulted {
		m.settle(m.lastFaulted)
		m.lastFaulted = r
	} else {
		m.settle(r)
	}
	return nil
}
