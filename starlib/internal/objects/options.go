package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
)

var orderNames = []string{machine.Forward: "forward", machine.Reverse: "reverse", machine.Shuffle: "shuffle"}

func machineGlobal(session *Session) bind.Global {
	doc := bind.Doc{
		Name: "machine", Params: `(ignore=[], max_steps=100000000, max_groups=16777216, max_blocks=None, threads=0, order="forward", seed=0, trap=[])`,
		Text: "Returns a new machine, which shares nothing with any other.\n\n" +
			"`ignore` lists the kinds `race` and `undefined`, their rules, or the rules of hardware that compiled code breaks, to run past; `help` on a rule says whether it can be. " +
			"`trap` lists float flags that raise an exception at the first instruction and lane to set them: `\"invalid\"`, `\"divide_by_zero\"`, `\"overflow\"`, `\"underflow\"` and `\"inexact\"`.\n\n" +
			"`max_steps` bounds the instructions of one group, `max_groups` the groups of a block and `max_blocks` the blocks of a program: 10,000 for `run` and 100 million for `call` by default. " +
			"`threads` is the most that a long VPAR block may use, 0 for all cores; results never depend on it. " +
			"`order` is that of the groups in VPAR and MPAR: `\"forward\"`, `\"reverse\"`, or `\"shuffle\"` by `seed`.",
		Example: `assert.raises(lambda: machine(max_steps=100).vpar(".spin: j .spin"), "limit")`,
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) {
		config, err := unpackConfig(c)
		if err != nil {
			return nil, err
		}
		return NewMachine(machine.New(session.Config(config)), session), nil
	}}
}

func unpackConfig(c *bind.Call) (config machine.Config, err error) {
	var ignore, traps names
	var steps, groups, blocks positive
	var threads count
	order, seed := orderNames[machine.Forward], starlark.MakeInt(0)
	if err := c.Unpack("ignore?", &ignore, "max_steps??", &steps, "max_groups??", &groups, "max_blocks??", &blocks,
		"threads??", &threads, "order??", &order, "seed??", &seed, "trap?", &traps); err != nil {
		return config, err
	}
	config = machine.Config{MaxSteps: uint64(steps), MaxGroups: int(groups), MaxBlocks: int(blocks), Threads: int(threads)}
	config.Ignore, err = fault.ParseIgnore(ignore...)
	if err != nil {
		return config, c.Errorf("ignore: %w", err)
	}
	config.Traps, err = fault.ParseTraps(traps...)
	if err != nil {
		return config, c.Errorf("trap: %w", err)
	}
	kind, err := choose("order", order, orderNames...)
	if err != nil {
		return config, c.Errorf("%w", err)
	}
	config.Order.Kind = machine.OrderKind(kind)
	config.Order.Seed, err = toWord(seed)
	if err != nil {
		return config, c.Errorf("seed: %w", err)
	}
	return config, nil
}

// optionTexts spells the options that change what a block does, and are not at their defaults.
func optionTexts(c machine.Config) (texts []string) {
	add := func(differs bool, format string, v any) {
		if differs {
			texts = append(texts, fmt.Sprintf(format, v))
		}
	}
	ids := func(set fault.Set) starlark.Value {
		return bind.FrozenList(set.Rules(), func(r fault.Rule) starlark.Value { return str(r.String()) })
	}
	add(!c.Ignore.Empty(), "ignore=%s", ids(c.Ignore))
	add(!c.Traps.Empty(), "trap=%s", ids(c.Traps))
	add(c.MaxSteps != machine.DefaultMaxSteps, "max_steps=%d", c.MaxSteps)
	add(c.MaxGroups != machine.DefaultMaxGroups, "max_groups=%d", c.MaxGroups)
	add(c.MaxBlocks != machine.DefaultMaxBlocks, "max_blocks=%d", c.MaxBlocks)
	add(c.Order.Kind != machine.Forward, "order=%q", orderNames[c.Order.Kind])
	add(c.Order.Kind == machine.Shuffle, "seed=%d", c.Order.Seed)
	return texts
}
