package agent

import "testing"

func TestReadingASkillActivatesIt(t *testing.T) {
	for _, c := range []struct {
		command, output string
		want            bool
	}{
		{"cat SKILL.md", "---\nname: \"pdf\"\n---\n", true},
		{"nl -ba .agents/skills/*/SKILL.md; false", "  1\t---\r\n  2\tname: pdf\r\n", true},
		{"ls .agents/skills/pdf/SKILL.md", ".agents/skills/pdf/SKILL.md\n", false},
		{"grep -h name: .agents/skills/*/SKILL.md", "name: pdf\n", false},
		{"cat .agents/skills/pdf-forms/SKILL.md", "---\nname: pdf-forms\n---\n", false},
	} {
		got := &transcript{skills: []staged{{"pdf", "pdf"}}}
		if got.called(Event{Command: c.command, Text: c.output}, true); got.Activated("pdf") != c.want {
			t.Errorf("%s: activated is %t", c.command, !c.want)
		}
	}
}
