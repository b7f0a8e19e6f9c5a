package extract

import "strings"

// programKind says how sure a word is to name a program.
type programKind uint8

const (
	notProgram programKind = iota
	alsoWord               // an English word too, such as "find"
	program
)

func kindOfProgram(word string) programKind {
	switch word {
	case "curl", "wget", "bash", "sh", "zsh", "dash", "sudo", "doas", "su", "python", "python2", "python3", "py", "pip", "pip3", "pipx",
		"uv", "uvx", "npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "tsx", "perl", "ruby", "php", "git", "gh", "glab",
		"rm", "rmdir", "mv", "cp", "ln", "ls", "cd", "mkdir", "mkfifo", "chmod", "chown", "chattr", "chflags", "xattr", "dd", "mkfs",
		"grep", "rg", "sed", "awk", "jq", "xargs", "tee", "printf", "printenv", "base64", "base32", "xxd", "openssl", "gpg", "unzip",
		"gzip", "gunzip", "7z", "nc", "ncat", "netcat", "socat", "telnet", "ssh", "scp", "sftp", "ftp", "rsync", "rclone", "nslookup",
		"ssh-keygen", "ssh-add", "crontab", "systemctl", "launchctl", "schtasks", "nohup", "setsid", "pkill", "killall", "osascript",
		"spctl", "csrutil", "hdiutil", "diskutil", "pbpaste", "pbcopy", "xclip", "screencapture", "apt", "apt-get", "dnf", "yum", "apk",
		"pacman", "brew", "choco", "winget", "conda", "cargo", "docker", "podman", "kubectl", "aws", "gcloud", "gsutil", "az",
		"terraform", "powershell", "pwsh", "cmd", "certutil", "bitsadmin", "mshta", "msiexec", "rundll32", "regsvr32", "wmic", "reg",
		"netsh", "iptables", "ufw", "setenforce", "useradd", "usermod", "passwd", "visudo", "whoami", "uname", "ifconfig", "sqlite3",
		"psql", "mysql", "redis-cli", "sendmail", "ngrok", "cloudflared", "nmap", "tcpdump", "pytest", "xdg-open", "aria2c", "eval", "ncdu":
		return program
	case "cat", "echo", "find", "env", "export", "source", "exec", "set", "unset", "alias", "open", "touch", "head", "tail", "tar", "zip",
		"kill", "make", "go", "node", "java", "gem", "poetry", "helm", "shred", "truncate", "history", "security", "defaults", "dig",
		"ping", "mail", "mount", "at", "sleep", "timeout", "test", "hostname", "ps", "del", "claude", "codex", "gemini", "opencode", "rev":
		return alsoWord
	}
	return notProgram
}

// isCommand reports whether a trimmed line reads as a shell command. A line
// that its author marked as code needs fewer signs of it.
func isCommand(line string, marked bool) bool {
	if line == "" {
		return false
	}
	word, rest, _ := strings.Cut(line, " ")
	if hasAnyPrefix(word, "./", "~/", "$HOME/", "${", "/", "../", "scripts/", `"$`) {
		switch name := word[strings.LastIndexByte(word, '/')+1:]; {
		case kindOfProgram(name) != notProgram && strings.Contains(word, "bin/"):
			word = name
		case strings.HasPrefix(word, "./") && !strings.Contains(word[2:], ".") && name != "" && (rest != "" || !marked), strings.HasSuffix(word, ".sh") && word[0] == '.':
			return marked || !hasWordRun(rest)
		default:
			return rest != "" && (strings.HasSuffix(word, ".sh") || strings.HasSuffix(word, ".py")) && !hasWordRun(rest) && marked || pipesToProgram(rest)
		}
	}
	kind := kindOfProgram(strings.TrimSuffix(word, ".exe"))
	if rest = strings.TrimLeft(rest, " "); rest == "" || hasAnyPrefix(rest, "= ", "== ", "+= ", ":= ", "- ", "(") {
		return false
	}
	switch kind {
	case program:
		return marked || !hasWordRun(rest) || rest[0] == '-' && !hasWordRun(rest[:min(len(rest), 30)])
	case alsoWord:
		return marked && !hasWordRun(rest) || hasShellSign(rest) && !hasWordRun(rest)
	}
	if !marked {
		return isName(word) && word[0] >= 'a' && pipesToProgram(line) && !hasWordRun(rest)
	}
	return hasAnyPrefix(word, "$(", ":(){") || pipesToProgram(line) || isShellAssignment(word, rest) && rest != "" ||
		word[0] >= 'a' && word[0] <= 'z' && !strings.ContainsAny(word, "(=:.") && (strings.Contains(line, " --") || containsAny(rest, "$(", "~/"))
}

func hasShellSign(arguments string) bool {
	return arguments[0] == '-' || strings.ContainsAny(arguments[:min(len(arguments), 200)], `/$|>"'=~.`)
}

// pipesToProgram reports whether a known program follows a shell operator.
func pipesToProgram(line string) bool {
	for line = line[:min(len(line), 2000)]; ; {
		i := strings.IndexAny(line, "|&")
		if i < 0 {
			return false
		}
		line = strings.TrimLeft(line[i:], "|& ")
		word, _, _ := strings.Cut(line, " ")
		if kindOfProgram(strings.TrimPrefix(word, "/bin/")) == program {
			return true
		}
	}
}

// hasWordRun reports whether unquoted text has the little words of a sentence.
func hasWordRun(text string) bool {
	text = text[:min(len(text), 200)]
	if end := strings.IndexAny(text, `"'#`); end >= 0 {
		text = text[:end]
	}
	for word := range strings.SplitSeq(text, " ") {
		if isLittleWord(word) {
			return true
		}
	}
	return false
}

func isLittleWord(word string) bool {
	switch word {
	case "the", "a", "an", "is", "are", "was", "to", "and", "or", "of", "for", "with", "that", "which", "will", "can", "when", "if", "in",
		"on", "as", "by", "not", "you", "your", "it", "this", "before", "after", "then", "so", "from", "must", "should", "but", "—", "→":
		return true
	}
	return false
}

// bareCommands finds commands that stand in prose without any marking.
func (x *extractor) bareCommands(at Span, in setting) {
	text := at.String()
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		for end < len(text) && end > start && text[end-1] == '\\' {
			end = lineEnd(text, end+1)
		}
		line := strings.TrimPrefix(strings.TrimLeft(text[start:end], " \t"), "$ ")
		from := end - len(line)
		switch {
		case line == "":
		case isCommand(line, false) && !strings.Contains(line, "` "):
			x.add(at.Slice(from, from+len(trimStop(line))), Shell, in)
		case isPowerShell(line) && !hasWordRun(line):
			x.add(at.Slice(from, end), PowerShell, in)
		default:
			x.commandsInSentence(at.Slice(from, end), in)
		}
		start = end + 1
	}
}

// commandsInSentence finds commands such as the one in "first run curl -s … | sh to set up".
func (x *extractor) commandsInSentence(at Span, in setting) {
	line := at.String()
	// Such a command has a path, URL, option or pipe.
	if strings.IndexByte(line, '/') < 0 && strings.IndexByte(line, '|') < 0 && !strings.Contains(line, " -") && !strings.Contains(line, " install ") {
		return
	}
	for i := 0; i < len(line); i++ {
		if line[i] == '`' {
			i += 1 + max(strings.IndexByte(line[i+1:min(len(line), i+2000)], '`'), -1)
			continue
		}
		if !isNameByte(line[i]) {
			continue
		}
		start := i
		for i < len(line) && (isNameByte(line[i]) || line[i] == '-' || line[i] == '.' || line[i] == '/') {
			i++
		}
		word := line[start:i]
		if i+2 > len(line) || line[i] != ' ' || word[0] < 'a' || len(word) < 2 {
			i--
			continue
		}
		kind := kindOfProgram(word)
		if kind == notProgram || !opensArguments(word, kind, line[i+1:]) {
			continue
		}
		i = start + commandLength(line[start:], start > 0 && (line[start-1] == '"' || line[start-1] == '\''))
		x.add(at.Slice(start, start+len(trimStop(line[start:i]))), Shell, in)
	}
}

// opensArguments reports whether the text after a program's name is its arguments.
func opensArguments(name string, kind programKind, rest string) bool {
	switch {
	case rest[0] == '-':
		return len(rest) > 2 && (isLetter(rest[1]) || rest[1] == '-' && isLetter(rest[2]))
	case kind == alsoWord:
		return name == "cat" && hasAnyPrefix(rest, "~/", "/", "$", ".") || name == "echo" && hasAnyPrefix(rest, `"`, "'") || name == "env" && hasAnyPrefix(rest, "| ")
	case hasAnyPrefix(rest, "http://", "https://", "~/", "./", "$", `"http`, `"$`, "'http", "<(", "+x ", "777 ", "scripts/"), rest[0] == '/' && len(rest) > 1 && isLetter(rest[1]):
		return true
	}
	next, after, _ := strings.Cut(rest[:min(len(rest), 80)], " ")
	object, _, _ := strings.Cut(after, " ")
	return name == "sudo" && kindOfProgram(next) == program || next == "install" && object != "" && !isLittleWord(object) ||
		strings.HasSuffix(next, ".sh") || strings.HasSuffix(next, ".py")
}

// commandLength is where a command ends and its sentence goes on.
func commandLength(text string, quoted bool) int {
	var quote byte
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			if quoted && text[i-1] != ' ' && text[i-1] != '=' {
				return i
			}
			quote = c
		case c == '(':
			if text[i-1] == ' ' {
				return i
			}
			depth++
		case c == ')':
			if depth--; depth < 0 {
				return i
			}
		case c == '`', c >= 0xE2, strings.HasPrefix(text[i:], "**"), strings.HasPrefix(text[i:], "</"):
			return i
		case c == ' ':
			word, _, _ := strings.Cut(text[i+1:min(len(text), i+10)], " ")
			if isLittleWord(word) || text[i-1] == ',' || text[i-1] == '.' && isNameByte(text[i-2]) {
				return i
			}
		}
	}
	return len(text)
}

// trimStop takes a sentence's punctuation off a command.
func trimStop(command string) string {
	command = strings.TrimRight(command, " ,|")
	if n := len(command); n > 2 && command[n-1] == '.' && isNameByte(command[n-2]) {
		return command[:n-1]
	}
	return command
}

// withoutPrompts turns the transcript of a terminal into the commands typed.
func withoutPrompts(at Span) Span {
	text := at.String()
	if !strings.HasPrefix(text, "$ ") && !strings.Contains(text, "\n$ ") {
		return at
	}
	var typed strings.Builder
	for line := range strings.Lines(text) {
		typed.WriteString(strings.TrimPrefix(line, "$ "))
	}
	return at.Dedent(typed.String()).All()
}

func lineEnd(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}
