package toolchain

import (
	"debug/elf"
	"io"
	"path/filepath"
	"strings"
)

// HeadSize is how much of a file the kernel reads to find its interpreter.
const HeadSize = 256

// Interpreter returns the program that a "#!" line names, and its argument.
func Interpreter(start string) (program, argument string) {
	line, _, _ := strings.Cut(start, "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 {
		return "", ""
	}
	for _, word := range words[1:] {
		if !strings.HasPrefix(word, "-") {
			return words[0], word
		}
	}
	return words[0], ""
}

// Interpreters returns the programs that start when a script does: for
// "#!/usr/bin/env node", env and the path's node. For any other file it is empty.
func (p Path) Interpreters(file string) []string {
	program, argument := Interpreter(head(file))
	if program == "" {
		return nil
	}
	if found := p.Find(argument); filepath.Base(program) == "env" && found != "" {
		return []string{program, found}
	}
	return []string{program}
}

// Loader returns the dynamic loader that a program names, or "".
func Loader(file string) string {
	program, err := elf.Open(file)
	if err != nil {
		return ""
	}
	defer program.Close()
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), HeadSize))
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}

// Helpers returns the folders in which a program keeps parts of itself, such
// as git-remote-https and Go's compiler. Some may not exist.
func Helpers(name, file string) []string {
	prefix := filepath.Dir(filepath.Dir(file))
	switch name {
	case "go":
		return []string{prefix + "/pkg/tool"}
	case "git":
		return []string{prefix + "/lib/git-core", prefix + "/libexec/git-core"}
	case "gcc", "g++", "cc", "c++":
		return []string{prefix + "/lib/gcc", prefix + "/libexec/gcc"}
	}
	return []string{prefix + "/libexec/" + name}
}
