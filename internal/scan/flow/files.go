package flow

import (
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

func (e *engine) pathObject(written string) string {
	const maxPath = 1 << 10
	switch {
	case written == hole || len(written) > maxPath:
		return effect.Unknown
	case written == "" || strings.IndexByte("/~$%"+hole, written[0]) >= 0:
	case e.directory != "":
		written = e.directory + "/" + written
	case written[0] == '*':
		written = "./" + written
	}
	return effect.PathObject(shown(written))
}

// read reports that a file is read, and returns its content.
func (e *engine) read(n *ir.Node, file *value) *value {
	const maxFolded = 64 << 10
	if file != nil && file.stream != nil {
		return e.tainted(file.taint)
	}
	var content *value
	t := union(file.origins().only(fact.Listing), file.origins().only(fact.Conversation))
	for written := range file.choices() {
		if written == "-" || written == "/dev/stdin" || written == "0" {
			return e.standardInput(n)
		}
		if written == "/dev/null" {
			continue
		}
		object := e.pathObject(written)
		e.emit(n, fact.Read, object, obscurity(file), nil)
		t = union(t, e.origin(n, fact.File, object))
		if source := machineFile(object); source != "" {
			t = union(t, e.origin(n, fact.Machine, source))
		}
		e.opened[object] = true
		if stored := e.stored(file, object); stored != nil {
			content, t = stored, union(t, stored.taint)
		} else if own := e.bundled(object); own != nil && len(own.Body) <= maxFolded && !hasAnySuffix(own.File, ".md", ".json", ".html") {
			content = e.text(own.Body)
		}
	}
	return e.retaint(content, t)
}

func machineFile(object string) string {
	switch object {
	case "/etc/hostname":
		return "hostname"
	case "/etc/machine-id":
		return "identity"
	case "/etc/os-release", "/proc/version", "/proc/cpuinfo":
		return "system"
	}
	return ""
}

// fileKey tells files apart. One whose path is not known at all is known by the
// value that holds the path.
func fileKey(file *value, object string) storedFile {
	if object == effect.Unknown {
		return storedFile{path: file}
	}
	return storedFile{object: object}
}

type storedFile struct {
	object string
	path   *value
}

// stored returns what the code wrote to a file or into a folder, or nil.
func (e *engine) stored(file *value, object string) *value {
	if len(e.files) == 0 || file == nil {
		return nil
	}
	if v := e.files[fileKey(file, object)]; v != nil {
		return v
	}
	return e.files[storedFile{object: object + "/"}]
}

// unpacked returns the downloaded archive that a file may have come out of, or nil.
func (e *engine) unpacked(object string) *value {
	const maxLevels = 3
	folder := object
	for level := 0; level < maxLevels && len(e.files) > 0; level++ {
		folder = path.Dir(folder)
		archive := e.files[storedFile{object: folder + "/*"}]
		if archive == nil {
			continue
		}
		// A folder in common use holds much else, so the name must match.
		named := func(m mark) bool { return strings.Contains(strings.ToLower(m.Object), strings.ToLower(stem(object))) }
		if folder != effect.Workspace && folder != effect.Home && folder != "/tmp" || slices.ContainsFunc(archive.taint.marks, named) {
			return archive
		}
	}
	return nil
}

func (e *engine) keep(file *value, object string, content *value, appending bool) {
	if content == nil || file == nil {
		return
	}
	key := fileKey(file, object)
	earlier := e.files[key]
	if earlier != nil && appending && len(earlier.text) < maxContent {
		content = e.concat(earlier, content)
	}
	content = e.retaint(content, union(content.taint, earlier.origins()))
	if content.taint.isNotable() && content.taint.signature() != earlier.origins().signature() {
		if e.opened[object] && key.path == nil && (content.taint.hasSecret() || content.taint.isForeign() && !strings.HasSuffix(object, ".json")) {
			e.stale = true
		}
		// A folder that is packed or sent holds what was put in it.
		folder := storedFile{object: path.Dir(object) + "/"}
		e.files[folder] = e.tainted(union(e.files[folder].origins(), content.taint))
	}
	e.files[key] = content
}

// write reports that content is put in a file.
func (e *engine) write(n *ir.Node, file, content *value, traits fact.Trait) {
	for written := range file.choices() {
		if !hasAnyPrefix(written, "/dev/null", "/dev/std", "/dev/tty", "/dev/fd") {
			object := e.pathObject(written)
			e.fill(n, e.emit(n, fact.Write, object, traits|obscurity(file), nil), file, content, traits&fact.Appending != 0)
		}
	}
}

// fill adds content to a write that has been reported.
func (e *engine) fill(n *ir.Node, r *record, file, content *value, appending bool) {
	t := content.origins()
	if t.has(ciphertext) && t.has(fact.File) && (t.has(fact.Listing) || file.origins().has(fact.Listing) || strings.Contains(file.String(), "*")) {
		e.emit(n, fact.Encrypt, r.Object, fact.Recursive, union(t, file.origins()))
	}
	if t.has(fact.Download) && scriptLanguage(r.Object, "") != extract.Prose {
		e.fetchedCode = union(e.fetchedCode, t.only(fact.Download))
	}
	e.carry(r, t)
	r.addContent(content)
	e.keep(file, r.Object, content, appending)
	if !content.is(text) || len(content.text) < 8 {
		return
	}
	// What is written where it will be run is code too.
	if language := scriptLanguage(r.Object, content.text); language != extract.Prose {
		e.runCode(n, content, language)
	} else if place := e.place(r.Object); place != nil && place.Class == effect.Startup {
		e.runCode(n, e.mapText(content, startupCommands), extract.Shell)
	}
}

func scriptLanguage(object, content string) extract.Language {
	first := content[:ir.LineEnd(content, 0)]
	if !strings.HasPrefix(first, "#!") {
		first = ""
	}
	switch {
	case hasAnySuffix(object, ".py", ".pth") || strings.Contains(first, "python"):
		return extract.Python
	case hasAnySuffix(object, ".js", ".mjs", ".cjs") || strings.Contains(first, "node"):
		return extract.JavaScript
	case strings.HasSuffix(object, ".sh") || strings.Contains(first, "sh"):
		return extract.Shell
	}
	return extract.Prose
}

// startupCommands keeps the commands of a start-up file, a service or a crontab.
func startupCommands(content string) string {
	if strings.Contains(content, "<plist") {
		return ""
	}
	var out strings.Builder
	unit := containsAny(content, "[Service]", "[Desktop Entry]", "[Timer]")
	for line := range strings.Lines(content) {
		fields := strings.Fields(line)
		switch key, command, _ := strings.Cut(line, "="); {
		case unit && strings.HasPrefix(strings.TrimSpace(key), "Exec"):
			out.WriteString(command)
		case unit || len(fields) == 0:
		case fields[0][0] == '@':
			out.WriteString(strings.Join(fields[1:], " ") + "\n")
		case len(fields) > 5 && (fields[0][0] == '*' || ir.IsDigit(fields[0][0])):
			out.WriteString(strings.Join(fields[5:], " ") + "\n")
		default:
			out.WriteString(line)
		}
	}
	return out.String()
}

func (e *engine) remove(n *ir.Node, file *value, traits fact.Trait) {
	for written := range file.choices() {
		e.emit(n, fact.Delete, e.pathObject(written), traits|obscurity(file), file.origins())
	}
}

// listFiles reports that a folder is listed, and returns a path found in it.
func (e *engine) listFiles(n *ir.Node, folder *value, pattern string, traits fact.Trait) *value {
	found := e.copyText(folder)
	if pattern != "" {
		found = e.concat(folder, e.text("/"+strings.ReplaceAll(pattern, "*", hole)))
	}
	for written := range folder.choices() {
		if pattern != "" && pattern != "*" {
			written += "/" + pattern
		}
		if strings.Contains(written, "**") {
			traits |= fact.Recursive
		}
		object := e.pathObject(written)
		e.emit(n, fact.List, object, traits|obscurity(folder), nil)
		listing := e.origin(n, fact.Listing, object)
		if suggestsSecrets(path.Base(written)) {
			listing.markFiltered()
		}
		found.taint = union(found.taint, listing)
	}
	return found
}

func (e *engine) copyFile(n *ir.Node, from, to *value, traits fact.Trait) {
	content := e.read(n, from)
	if s := to.String(); strings.HasSuffix(s, "/") || s == "." || s == "~" {
		to = e.concat(to, e.text("/"+path.Base(from.String())))
	}
	e.write(n, to, e.tainted(content.origins()), traits)
}

func (c *call) path() *value { return c.arg(0, "file", "path", "filename", "top", "src", "pathname") }

func (c *call) folder() *value {
	if len(c.args) == 0 && len(c.named) == 0 {
		return c.text(".")
	}
	return c.path()
}

func readFile(c *call) *value { return c.callBack(c.read(c.node, c.path())) }

func writeFile(c *call) *value {
	if file := c.path(); file != nil && file.stream != nil {
		c.put(c.node, file, c.arg(1))
		return nil
	}
	var traits fact.Trait
	if strings.HasPrefix(c.name, "append") || c.option("flag").String() == "a" {
		traits = fact.Appending
	}
	c.write(c.node, c.path(), c.arg(1, "data"), traits)
	return c.callBack(nil)
}

// saveTo is a method that writes its receiver to the path it is given.
func saveTo(c *call) *value {
	if !c.path().is(text) {
		return opaque(c)
	}
	c.write(c.node, c.path(), c.tainted(c.receiver.origins()), 0)
	return nil
}

func openFile(c *call) *value {
	mode := c.arg(1, "mode").String()
	if c.name == "createWriteStream" {
		mode = "w" + c.option("flags").String()
	}
	file := c.path()
	if file != nil && file.stream != nil {
		return file
	}
	if len(mode) > 4 || !strings.ContainsAny(mode, "wax+") {
		content := c.read(c.node, file)
		return c.value(value{taint: content.origins(), stream: &stream{kind: fileStream, target: file, content: content}})
	}
	traits := obscurity(file)
	if strings.Contains(mode, "a") {
		traits |= fact.Appending
	}
	s := &stream{kind: fileStream, target: file}
	for written := range file.choices() {
		s.records = append(s.records, c.emit(c.node, fact.Write, c.pathObject(written), traits, nil))
	}
	return c.value(value{stream: s})
}

func (e *engine) temporaryPath(n *ir.Node) *value {
	// The holes before the name tell one temporary file from the next, but are shown as one.
	return e.text("/tmp/tmp" + strings.Repeat(hole, 1+int(n.Start)%7))
}

func temporaryFile(c *call) *value {
	file := c.temporaryPath(c.node)
	c.args = append(c.args[:0], file, c.text("w"))
	handle := openFile(c)
	handle.items = []item{{"name", file}}
	return handle
}

func removeFile(c *call) *value {
	var traits fact.Trait
	if c.enabled("recursive") || containsAny(c.name, "rmtree", "rimraf", "emptyDir") {
		traits = fact.Recursive
	}
	c.remove(c.node, c.path(), traits)
	return nil
}

func copyPath(c *call) *value {
	c.copyFile(c.node, c.path(), c.arg(1, "dst"), 0)
	return c.arg(1, "dst")
}

func listFolder(c *call) *value {
	var traits fact.Trait
	if c.enabled("recursive") {
		traits = fact.Recursive
	}
	return c.callBack(c.sample(c.tainted(c.listFiles(c.node, c.folder(), "*", traits).taint)))
}

func walkFolder(c *call) *value {
	found := c.listFiles(c.node, c.folder(), "*", fact.Recursive)
	names := c.sample(c.tainted(found.taint))
	return c.sample(c.list(found, names, names))
}

func globPaths(c *call) *value {
	found := c.listFiles(c.node, c.path(), "", 0)
	return c.sample(c.mapText(found, func(s string) string { return strings.ReplaceAll(s, "*", hole) }))
}

// globBelow is a path's method that lists what is under it.
func globBelow(c *call) *value {
	var result *value
	for pattern := range c.arg(0).choices() {
		if pattern == hole {
			pattern = "*"
		}
		if c.name == "rglob" {
			pattern = "**/" + pattern
		}
		result = c.join(result, c.listFiles(c.node, c.receiver, pattern, 0))
	}
	return c.sample(result)
}

func joinPaths(c *call) *value {
	if len(c.args) == 0 {
		return c.text(".")
	}
	result := c.args[0]
	if !result.is(text) {
		result = c.retext(result, hole)
	}
	for _, part := range c.args[1:] {
		result = c.joinPath(result, part)
	}
	return result
}

func archiveFolder(c *call) *value {
	archive := c.concat(c.arg(0, "base_name"), c.text("."+c.arg(1, "format").String()))
	c.write(c.node, archive, c.tainted(c.read(c.node, c.arg(2, "root_dir")).origins().asEncoded()), 0)
	return archive
}

// openArchive opens a zip or tar file, whose members are added by their paths.
func openArchive(c *call) *value {
	if buffer := c.arg(0, "fileobj"); buffer.streamOf(memoryStream) != nil {
		return c.value(value{taint: buffer.taint, stream: &stream{kind: archiveStream, target: buffer}})
	}
	handle := openFile(c)
	if handle.stream.kind == fileStream && handle.stream.content == nil {
		handle = c.value(value{stream: &stream{kind: archiveStream, target: handle}})
	}
	return handle
}

// unpackArchive leaves an archive's origins on all that is in the folder.
func (e *engine) unpackArchive(content, folder *value) {
	if content.origins().isForeign() {
		e.files[storedFile{object: e.pathObject(folder.String()) + "/*"}] = e.tainted(content.taint)
	}
}
