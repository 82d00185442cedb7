package cli

import (
	"flag"
	"fmt"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/internal/tooling"
)

func helpCommand() command {
	return command{
		name: "help", operands: "[TOPIC]",
		summary: "Describe a command, builtin, mnemonic or rule.",
		text: "A TOPIC may also be a type, a member such as m.vpar, a library module or\n" +
			"function, or a list: builtins, types, library, instructions, exceptions.",
		setup: func(*flag.FlagSet) action { return help },
	}
}

func help(c *console.Console, topics []string) error {
	text, err := helpText(topics)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(c.Out, text)
	return err
}

func helpText(topics []string) (string, error) {
	switch {
	case len(topics) == 0:
		return overview(), nil
	case len(topics) > 1:
		return "", usagef("help takes one topic")
	}
	cmd, isCommand := findCommand(topics[0])
	if !isCommand {
		return tooling.Help(topics[0], commandNames()...)
	}
	text := cmd.help()
	if _, err := tooling.Help(cmd.name); err == nil {
		text += fmt.Sprintf("\nScripts have their own %s: see lxsh -c 'help(%[1]q)'\n", cmd.name)
	}
	return text, nil
}
