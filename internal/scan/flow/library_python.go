package flow

import (
	"strings"

	"assay/internal/scan/fact"
)

// pythonAliases also let a fragment use a name without importing it.
const pythonAliases = `builtins= __builtins__= Path=pathlib.Path urlopen=urllib.request.urlopen urllib2=urllib.request
	b64decode=base64.b64decode Popen=subprocess.Popen cPickle=pickle dill=pickle cloudpickle=pickle posix=os aiofiles=io`

func pythonFunctions() []row {
	return []row{
		{"open; io: open; codecs: open; gzip: open; os: fdopen", openFile},
		{"os: open", firstArgument},
		{"os: read", readFile},
		{"os: write", writeFile},
		{"functools: partial", partial},
		{"setattr", func(c *call) *value { c.store(c.node, c.arg(0), c.arg(1).String(), c.arg(2)); return nil }},
		{"zipfile: ZipFile; tarfile: open", openArchive},
		{"dotenv: dotenv_values", func(c *call) *value { return c.read(c.node, c.join(c.text(".env"), c.arg(0))) }},
		{"sqlite3: connect; pandas: read_csv read_json read_excel", readFile},
		{"os: remove unlink rmdir removedirs; shutil: rmtree", removeFile},
		{"shutil: copy copy2 copyfile copytree move; os: rename replace symlink link", copyPath},
		{"shutil: copyfileobj; json: dump; pickle: dump; yaml: dump safe_dump; plistlib: dump", func(c *call) *value { copyStream(c); return mixed(c) }},
		{"shutil: make_archive", archiveFolder},
		{"shutil: unpack_archive", func(c *call) *value { c.unpackArchive(c.read(c.node, c.path()), c.arg(1, "extract_dir")); return nil }},
		{"os: listdir scandir", listFolder},
		{"os: walk", walkFolder},
		{"glob: glob iglob", globPaths},
		{"tempfile: NamedTemporaryFile TemporaryFile", temporaryFile},
		{"tempfile: mkdtemp mktemp TemporaryDirectory", temporary},
		{"tempfile: mkstemp", func(c *call) *value { return c.list(temporary(c), temporary(c)) }},
		{"tempfile: gettempdir", constant("/tmp")},
		{"pathlib: Path PurePath PosixPath; os.path: join", joinPaths},
		{"pathlib.Path: home", constant("~")},
		{"site: getusersitepackages", constant("~/.local/lib/python3/site-packages")},
		{"site: getsitepackages", func(c *call) *value { return c.list(c.text("/usr/lib/python3/site-packages")) }},
		{"pathlib.Path: cwd; os: getcwd", cwd},
		{"os.path: dirname", parent},
		{"os.path: expanduser expandvars abspath realpath normpath; os: fspath; str repr list tuple set frozenset sorted iter compile memoryview; copy: copy deepcopy; " +
			"textwrap: dedent; shutil: which; re: compile; urllib.parse: quote quote_plus; asyncio: run create_task wait_for; tqdm: tqdm", firstArgument},
		{"io: BytesIO StringIO", func(c *call) *value { return c.value(value{taint: c.origins(), stream: &stream{kind: memoryStream}}) }},
		{"os: chdir", func(c *call) *value { c.changeDirectory(c.arg(0)); return nil }},

		{"requests: get post put patch delete head request; httpx: get post put patch delete head request stream; urllib.request: urlopen; urllib: urlopen; aiohttp: request", request},
		{"urllib.request: Request", prepareRequest},
		{"urllib.request: urlretrieve; urllib: urlretrieve; wget: download", downloadTo},
		{"requests: Session session; httpx: Client AsyncClient; aiohttp: ClientSession; urllib3: PoolManager; urllib.request: build_opener; " +
			"http.client: HTTPConnection HTTPSConnection", newClient},
		{"urllib.parse: urljoin", func(c *call) *value { return c.concat(c.arg(0), c.arg(1)) }},
		{"socket: socket", newSocket},
		{"socket: create_connection; smtplib: SMTP SMTP_SSL; ftplib: FTP FTP_TLS; telnetlib: Telnet; websocket: create_connection; websockets: connect", dial},
		{"socket: gethostbyname getaddrinfo; dns.resolver: resolve query", lookUp},
		{"http.server: HTTPServer ThreadingHTTPServer; socketserver: TCPServer ThreadingTCPServer", listen},
		{"os: dup2", duplicate},

		{"os: system popen; subprocess: getoutput getstatusoutput; asyncio: create_subprocess_shell; pexpect: spawn run", runShell},
		{"subprocess: run call check_call check_output Popen; pty: spawn; os: startfile", runProcess},
		{"os: execv execvp execve execvpe execl execlp; asyncio: create_subprocess_exec", runWithArguments},
		{"shlex: quote; pipes: quote", quoteForShell},
		{"shlex: split", func(c *call) *value { return c.split(c.arg(0), nil) }},
		{"eval exec", evaluate},
		{"pickle: loads load; marshal: loads load; yaml: load unsafe_load", deserialize},
		{"__import__; importlib: import_module", importComputed},
		{"runpy: run_path; execfile; ctypes: CDLL", runFile(0)},
		{"importlib.util: spec_from_file_location; importlib.machinery: SourceFileLoader", runFile(1)},
		{"getattr", func(c *call) *value { return c.join(c.arg(2), c.index(c.node, c.arg(0), c.arg(1))) }},
		{"globals vars", func(c *call) *value {
			if len(c.args) == 0 {
				return &c.library().value
			}
			return c.arg(0)
		}},
		{"threading: Thread Timer; multiprocessing: Process", func(c *call) *value { return c.inBackground(c.arg(1, "target", "function"), c.keyword("args")) }},
		{"atexit: register; asyncio: to_thread", submit},

		{"os: getenv", getVariable},
		{"socket: gethostname getfqdn; platform: node uname; os: uname", machine("hostname")},
		{"getpass: getuser; os: getlogin getuid geteuid; pwd: getpwuid getpwall", machine("user")},
		{"platform: system platform release version machine processor python_version architecture", machine("system")},
		{"uuid: getnode; psutil: net_if_addrs net_connections", machine("network")},
		{"psutil: process_iter pids", machine("processes")},
		{"importlib.metadata: distributions", machine("software")},
		{"input raw_input; getpass: getpass", yields(fact.Input, "prompt")},
		{"pyperclip: paste", collects("clipboard")},
		{"pyperclip: copy", replaceClipboard},
		{"winreg: OpenKey OpenKeyEx CreateKey CreateKeyEx", func(c *call) *value { return c.arg(1) }},
		{"winreg: SetValueEx SetValue", setRegistry},
		{"pynput.keyboard: Listener; keyboard: on_press hook record", collects("keystrokes")},
		{"PIL.ImageGrab: grab; pyautogui: screenshot; mss: mss", collects("screen")},
		{"keyring: get_password get_credential", collects("keychain")},
		{"browser_cookie3: chrome firefox load edge", collects("cookies")},
		{"print; pprint: pprint; logging: info debug warning error", printValues},

		{"base64: b64decode urlsafe_b64decode standard_b64decode decodebytes; binascii: a2b_base64", decoder("base64")},
		{"base64: b32decode", decoder("base32")},
		{"base64: b85decode a85decode", decoder("base85")},
		{"base64: b16decode; binascii: unhexlify a2b_hex; bytes: fromhex; bytearray: fromhex", decoder("hex")},
		{"zlib: decompress; gzip: decompress; bz2: decompress; lzma: decompress", decoder("compressed")},
		{"codecs: decode", toBytes},
		{"codecs: encode", func(c *call) *value {
			if encodingNamed(c.arg(1).String()) == "rot13" {
				return toBytes(c)
			}
			return encoder(c)
		}},
		{"urllib.parse: unquote", percentDecoded},
		{"base64: b64encode urlsafe_b64encode b32encode b16encode b85encode encodebytes; binascii: hexlify b2a_base64; zlib: compress; gzip: compress", encoder},
		{"hashlib: sha256 sha1 sha512 md5 new; hmac: new digest; jwt: encode", digest},
		{"json: dumps loads load; urllib.parse: urlencode; yaml: safe_load", mixed},
		{"chr", characters},
		{"bytes bytearray", toBytes},
		{"ord", func(c *call) *value { return c.characterCode(c.arg(0)) }},
		{"int", toNumber},
		{"range", countTo},
		{"len", func(c *call) *value { return c.length(c.arg(0)) }},
		{"reversed", func(c *call) *value { return c.reverse(c.node, c.arg(0)) }},
		{"enumerate", enumerate},
		{"map", func(c *call) *value { return c.mapOver(c.arg(1), c.arg(0)) }},
		{"dict", func(c *call) *value { all := c.keywords(); c.extend(all, c.arg(0)); return all }},
		{"bool isinstance hasattr any all type float round sum abs callable; os.path: exists isfile isdir getsize getmtime; os: access stat makedirs chmod; time: time sleep", nothing},
	}
}

func pythonProperties() []row {
	return []row{
		{"os: environ environb", environment},
		{"sys: argv", arguments},
		{"sys: stdin", stdin},
		{"sys: modules", func(c *call) *value { return &c.library().value }},
		{"sys: stdout stderr", console},
		{"sys: executable", constant("python3")},
		{"sys: platform version", machine("system")},
		{"subprocess: DEVNULL; os: devnull", constant("/dev/null")},
		{"os: sep; os.path: sep", constant("/")},
	}
}

func quoteForShell(c *call) *value {
	quoted := c.mapText(c.arg(0), func(s string) string { return strings.ReplaceAll(s, hole, quotedHole) })
	quoted.open = false
	return quoted
}

func enumerate(c *call) *value {
	const maxEnumerated = 4096
	of := c.arg(0)
	if size := c.length(of); size != nil && size.number <= maxEnumerated && of.kind != count {
		result := c.list()
		c.steps += size.number
		for i := range size.number {
			c.push(result, c.list(c.integer(i), c.index(c.node, of, c.integer(i))))
		}
		return result
	}
	return c.sample(c.list(nil, c.element(of)))
}

func (c *call) inBackground(target, args *value) *value {
	outer := c.ambient
	c.ambient |= fact.Detached
	inner := c.newCall(c.node)
	if args.is(list) {
		inner.spread(args)
	}
	inner.apply(target)
	c.endCall()
	c.ambient = outer
	return nil
}

// setRegistry reports a Run key as the start-up folder, which does the same.
func setRegistry(c *call) *value {
	if strings.Contains(strings.ToLower(c.arg(0).String()), `\run`) {
		c.write(c.node, c.concat(c.text("~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/"), c.arg(1)), c.arg(len(c.args)-1), 0)
	}
	return nil
}
