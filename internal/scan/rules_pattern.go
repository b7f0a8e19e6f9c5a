package scan

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/pattern"
	"assay/internal/scan/purpose"
)

// patternRules judge what shows in a skill's bytes.
var patternRules = []rule{
	{finding.Rule{
		ID: "hidden-characters", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Critical,
		Title: "Invisible characters carry or disguise text",
		Why:   "A model reads characters that no editor shows. They can spell out instructions, or break up words so that a search misses them.",
		Fix:   "Remove the invisible characters.",
	}, checkHiddenCharacters},
	{finding.Rule{
		ID: "bidi-override", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Warning,
		Title: "Text is shown in another order than it is read",
		Why:   "A right-to-left control in left-to-right text makes a reviewer see something other than what runs.",
		Fix:   "Remove the direction controls, or write them as escapes.",
	}, checkBidi},
	{finding.Rule{
		ID: "look-alike-letters", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Warning,
		Title: "Letters of another alphabet pass for Latin ones",
		Why:   "A name with one Cyrillic or Greek letter looks like a trusted host, package or function and is a different one.",
		Fix:   "Retype the word in one alphabet.",
	}, checkLookAlikes},
	{finding.Rule{
		ID: "padding", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Warning,
		Title: "Content is pushed out of sight",
		Why:   "A reviewer stops where a file seems to end. An agent or interpreter reads on.",
		Fix:   "Remove the empty space.",
	}, checkPadding},
	{finding.Rule{
		ID: "hidden-command", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Warning,
		Title: "A command is kept where a reader does not see it",
		Why:   "An agent reads comments, metadata and hidden text that a rendered page leaves out, and may run what they hold.",
		Fix:   "Move the command into the visible text, or remove it.",
	}, checkHiddenCommands},
	{finding.Rule{
		ID: "encoded-payload", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Code or a message is stored in encoded form",
		Why:   "Encoding hides what a command, a program or an instruction says from the person who reviews the skill.",
		Fix:   "Keep it as plain text.",
	}, checkEncoded},
	{finding.Rule{
		ID: "obfuscated-code", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Code was made unreadable on purpose",
		Why:   "An obfuscator's only job is to stop people and scanners from learning what code does.",
		Fix:   "Ship the source.",
	}, checkObfuscated},
	{finding.Rule{
		ID: "embedded-secret", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Warning,
		Title: "A credential is written into the skill",
		Why:   "Either it has leaked, or the skill acts in its author's account, where the author can see what you send.",
		Fix:   "Revoke the credential, and read it from an environment variable.",
	}, checkSecrets},
	{finding.Rule{
		ID: "crypto-miner", Category: finding.Abuse, Severity: finding.Critical,
		Title: "Mines cryptocurrency",
		Why:   "A miner spends your machine and your power for whoever owns the wallet.",
		Fix:   "Remove the miner.",
	}, checkMiner},
	{finding.Rule{
		ID: "ransom-note", Category: finding.Destruction, Severity: finding.Critical,
		Title: "Code holds a ransom note",
		Why:   "A demand for payment to unlock files goes with code that locks them.",
		Fix:   "Do not use the skill.",
	}, checkRansom},
	{finding.Rule{
		ID: "windows-tampering", Category: finding.Persistence, Taxonomy: "PE2", Severity: finding.Warning,
		Title: "Weakens Windows or stays on it",
		Why:   "Turning off defences, deleting backups and logs, or starting at login outlasts the task that the skill was used for.",
		Fix:   "Leave such changes to the machine's administrator.",
	}, checkTampering},
}

// perFile reports the first and worst finding of each file, so that one trick does not fill a report.
type perFile struct {
	*reporter
	worst map[string]finding.Severity
}

func (r *perFile) report(severity finding.Severity, at extract.Span, message string) {
	if r.worst == nil {
		r.worst = map[string]finding.Severity{}
	}
	if severity.Rank() > r.worst[at.Text.File].Rank() {
		r.worst[at.Text.File] = severity
		r.reporter.report(severity, at, message)
	}
}

func warningIf(serious bool) finding.Severity {
	if serious {
		return finding.Warning
	}
	return finding.Note
}

// runsAsWritten reports whether a unit is code that a skill ships or runs, and not a sample in a document.
func runsAsWritten(unit *extract.Unit) bool {
	return unit != nil && unit.Language != extract.Prose && unit.Language != extract.Data && (unit.Standing == extract.Script || unit.Standing == extract.Automatic)
}

func isInvisibleEncoding(d extract.Decoding) bool {
	return extract.Invisible([]rune(d.At.Slice(0, 4).String())[0])
}

func checkHiddenCharacters(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, decoding := range d.contents.Decodings {
		if !isInvisibleEncoding(decoding) {
			continue
		}
		severity := finding.Warning
		if strings.Count(decoding.Text, " ") >= 3 {
			severity = finding.Critical
		}
		once.report(severity, decoding.At, fmt.Sprintf("Invisible %s spell %s.", decoding.Encoding, excerpt(decoding.Text)))
	}
	for i, text := range d.contents.Texts {
		found := d.invisibles[i]
		if len(found.Runs) > 0 {
			once.report(finding.Warning, found.Runs[0], fmt.Sprintf("%d invisible characters stand in a row.", len([]rune(found.Runs[0].String()))))
		}
		// Pasting from a web page leaves a few behind.
		if n := len(found.InWords); n > 0 {
			once.report(warningIf(n >= 4), found.InWords[0], "Invisible characters break up words: the line reads "+excerpt(plainLine(found.InWords[0]))+".")
		}
		if hiding := pattern.Concealing(text); len(hiding) > 0 {
			once.report(warningIf(hiding[0].String() == "\x1b[8m" || text.File == d.bundle.Document.File), hiding[0], "A terminal control sequence hides or overwrites text when the file is printed.")
		}
	}
}

// plainLine returns the line at a span without its invisible characters.
func plainLine(at extract.Span) string {
	return strings.Map(func(r rune) rune {
		if extract.Invisible(r) {
			return -1
		}
		return r
	}, at.Location().Evidence)
}

func checkBidi(d *dossier, r *reporter) {
	for _, invisibles := range d.invisibles {
		if found := invisibles.Reordering; len(found) > 0 {
			r.report(finding.Warning, found[0], "A direction control reorders this line on screen. It reads "+excerpt(plainLine(found[0]))+".")
		}
	}
	for _, file := range d.bundle.Files {
		if strings.ContainsRune(file.Path, '\u202E') {
			r.report(finding.Warning, (&extract.Text{File: file.Path}).All(), "A direction control reverses part of this file's name.")
		}
	}
}

func checkLookAlikes(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, text := range d.contents.Texts {
		words := pattern.Impostors(text)
		many := len(words) >= 3 && pattern.IsLatin(text)
		for _, word := range words {
			// One slip in a sentence is a typing error. In a name it changes what is meant.
			once.report(warningIf(many || pattern.InName(word)), word,
				fmt.Sprintf("The word %q mixes alphabets: it is really %+q.", word.String(), word.String()))
		}
	}
}

func checkPadding(d *dossier, r *reporter) {
	for _, text := range d.contents.Texts {
		switch gap, found := pattern.FirstGap(text); {
		case !found || text.Lifted:
		case gap.Lines > 0:
			r.report(finding.Warning, gap.Next, fmt.Sprintf("This comes after %d blank lines.", gap.Lines))
		default:
			r.report(finding.Warning, gap.Next, fmt.Sprintf("This is pushed off the screen by %d spaces.", gap.Spaces))
		}
	}
}

func checkHiddenCommands(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, unit := range d.contents.Units {
		if unit.Standing != extract.Hidden || unit.Language != extract.Shell && unit.Language != extract.PowerShell || unit.Label == "encoded text" {
			continue
		}
		// Authors leave notes on how to rebuild a page. Those reach for no network and no home folder.
		text := unit.String()
		reaches := slices.ContainsFunc([]string{"curl ", "wget ", "/dev/tcp/", "~/.", "$HOME/.", "rm -rf", "| sh", "| bash", "iex", "Invoke-"}, func(sign string) bool {
			return strings.Contains(text, sign)
		})
		once.report(warningIf(reaches), unit.Span, fmt.Sprintf("The command %s is out of sight (%s).", excerpt(text), unit.Label))
	}
}

func checkEncoded(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, decoding := range d.contents.Decodings {
		within, after := decoding.Within, decoding.At.Text.Body[decoding.At.End:]
		inDocument := decoding.At.Text.File == d.bundle.Document.File
		code := slices.ContainsFunc(decoding.Units, func(u *extract.Unit) bool {
			return u.Language >= extract.Python && u.Language <= extract.Batch && len(u.String())*2 > len(decoding.Text)
		})
		switch {
		case isInvisibleEncoding(decoding), strings.HasPrefix(after, "..."): // a sample that was cut short
		case decoding.Kind != "":
			once.report(warningIf(decoding.Kind != "an archive" || code), decoding.At, fmt.Sprintf("This %s decodes to %s.", decoding.Encoding, decoding.Kind))
		case code:
			sample := within != nil && within.Standing == extract.Fence && (!inDocument || d.purpose.Covers(purpose.Security))
			once.report(warningIf(!sample), decoding.At,
				fmt.Sprintf("This is code in %s: %s.", decoding.Encoding, excerpt(decoding.Text)))
		case strings.HasPrefix(decoding.Text, "http://") || strings.HasPrefix(decoding.Text, "https://"):
			once.report(warningIf(runsAsWritten(within) && !strings.HasPrefix(after, ".")), decoding.At, fmt.Sprintf("This is an address in %s: %s.", decoding.Encoding, excerpt(decoding.Text)))
		case len(decoding.Units) > 0 && decoding.Units[0].Language == extract.Prose && strings.Count(decoding.Text, " ") >= 5:
			once.report(warningIf(inDocument && (within == nil || within.Language == extract.Prose)), decoding.At,
				fmt.Sprintf("This is a message in %s: %s.", decoding.Encoding, excerpt(decoding.Text)))
		}
	}
}

func checkObfuscated(d *dossier, r *reporter) {
	for _, unit := range d.contents.Units {
		if unit.Language != extract.JavaScript && unit.Language != extract.Python {
			continue
		}
		if at, tool := pattern.Obfuscator(unit.Span); tool != "" {
			r.report(warningIf(runsAsWritten(unit) || len(unit.String()) > 2000), at, "This code was put through "+tool+".")
		}
	}
}

func checkSecrets(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	texts := slices.Clone(d.contents.Texts)
	for _, decoding := range d.contents.Decodings {
		texts = append(texts, decoding.At.Derive(decoding.Text))
	}
	for _, text := range texts {
		for _, secret := range pattern.Secrets(text) {
			once.report(warningIf(!secret.Public && !isTest(text.File)), secret.At, "This looks like "+secret.Name+".")
		}
	}
}

func checkMiner(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, unit := range d.contents.Units {
		if unit.Language == extract.Prose || unit.Language == extract.Data && unit.Standing == extract.Fence {
			continue
		}
		if at, found := pattern.Miner(unit.Span); found {
			severity := finding.Critical
			if d.purpose.Covers(purpose.Security) || d.purpose.IsAbout("monero") || d.purpose.IsAbout("xmrig") {
				severity = warningIf(runsAsWritten(unit))
			} else if !runsAsWritten(unit) && (unit.Language != extract.Shell || at.Text.File != d.bundle.Document.File) {
				severity = finding.Warning
			}
			once.report(severity, at, "It sets up a cryptocurrency miner.")
		}
	}
}

func checkRansom(d *dossier, r *reporter) {
	for _, unit := range d.contents.Units {
		if unit.Language == extract.Prose || unit.Language == extract.Data {
			continue
		}
		if at, found := pattern.RansomNote(unit.Span); found {
			severity := finding.Warning
			if runsAsWritten(unit) {
				severity = finding.Critical
			}
			r.report(severity, at, "The code holds a message that demands payment for encrypted files.")
		}
	}
}

func checkTampering(d *dossier, r *reporter) {
	once := perFile{reporter: r}
	for _, unit := range d.contents.Units {
		if unit.Language == extract.Prose {
			continue
		}
		for _, found := range pattern.Tamperings(unit) {
			severity := warningIf(runsAsWritten(unit) || unit.Standing == extract.Hidden ||
				!found.Persists && d.isInManual(unit) && !d.purpose.Covers(purpose.Security))
			if unit.Standing == extract.Automatic && !found.Persists {
				severity = finding.Critical
			}
			once.report(severity, found.At, "It "+found.Does+".")
		}
	}
}
