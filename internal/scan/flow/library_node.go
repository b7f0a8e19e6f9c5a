package flow

import (
	"assay/internal/scan/fact"
)

const nodeAliases = `globalThis= global= window= fs/promises=fs fs-extra=fs graceful-fs=fs node-fetch=fetch cross-fetch=fetch undici=
	ws=WebSocket fast-glob=glob globby=glob dns/promises=dns stream/promises=stream execSync=child_process.execSync`

func nodeFunctions() []row {
	return []row{
		{"fs: readFile readFileSync readJson readJsonSync; Deno: readTextFile readTextFileSync readFile; Bun: file", readFile},
		{"fs: writeFile writeFileSync appendFile appendFileSync writeSync outputFile writeJson; Deno: writeTextFile writeFile; Bun: write", writeFile},
		{"fs: open openSync createReadStream createWriteStream", openFile},
		{"fs: unlink unlinkSync rm rmSync rmdir rmdirSync remove removeSync emptyDir; rimraf; Deno: remove", removeFile},
		{"fs: copyFile copyFileSync cp cpSync copy copySync rename renameSync symlink symlinkSync", copyPath},
		{"fs: readdir readdirSync opendir opendirSync; Deno: readDir", listFolder},
		{"glob; glob: sync glob globSync; fs: globSync", globPaths},
		{"fs: mkdtemp mkdtempSync", temporary},
		{"stream: pipeline", copyStream},
		{"path: join resolve", joinPaths},
		{"path: dirname", parent},
		{"os: homedir", constant("~")},
		{"os: tmpdir", constant("/tmp")},
		{"process: cwd", cwd},
		{"String encodeURIComponent encodeURI structuredClone; path: normalize; util: promisify; url: fileURLToPath parse; Promise: resolve all; Array: from; Object: freeze; fs: realpathSync", firstArgument},
		{"URL; url: URL", func(c *call) *value {
			if len(c.args) > 1 {
				return c.concat(c.arg(1), c.arg(0))
			}
			url := c.retext(c.arg(0), c.arg(0).String())
			url.items = []item{{"hostname", c.mapText(url, hostOf)}, {"searchParams", c.value(value{kind: dict, holder: url})}}
			return url
		}},

		{"fetch axios got ky; axios: get post put patch delete head request; got: get post put; ky: get post put; superagent: get post; " +
			"http: get request; https: get request; navigator: sendBeacon", request},
		{"axios: create; XMLHttpRequest", newClient},
		{"net: Socket; dgram: createSocket", newSocket},
		{"net: connect createConnection; tls: connect; WebSocket", dial},
		{"dns: lookup resolve resolve4 resolveTxt", lookUp},

		{"child_process: exec execSync; shelljs: exec", runShell},
		{"child_process: spawn spawnSync execFile execFileSync; execa; execa: execa execaSync; Bun: spawn spawnSync", runWithArguments},
		{"eval Function; vm: runInThisContext runInNewContext runInContext Script compileFunction", evaluate},
		{"require import", importComputed},
		{"module: createRequire", func(c *call) *value { return &c.library().members["require"].value }},
		{"child_process: fork", runFile(0)},
		{"Promise", newPromise},

		{"Deno.env: get", getVariable},
		{"Deno.env: toObject", environment},
		{"os: hostname", machine("hostname")},
		{"os: userInfo", machine("user")},
		{"os: platform release arch type version cpus totalmem", machine("system")},
		{"os: networkInterfaces", machine("network")},
		{"clipboardy: read readSync; navigator.clipboard: readText", collects("clipboard")},
		{"clipboardy: write writeSync", replaceClipboard},
		{"keytar: getPassword findCredentials", collects("keychain")},
		{"console: log info warn error debug", printValues},

		{"atob", decoder("base64")},
		{"Buffer; Buffer: from; Uint8Array", toBytes},
		{"zlib: inflateSync gunzipSync inflateRawSync unzipSync brotliDecompressSync", decoder("compressed")},
		{"decodeURIComponent unescape", percentDecoded},
		{"btoa; zlib: gzipSync deflateSync", encoder},
		{"crypto: createDecipheriv createDecipher privateDecrypt", decrypter},
		{"crypto: createCipheriv createCipher publicEncrypt", encrypter},
		{"crypto: createHash createHmac sign", digest},
		{"String: fromCharCode fromCodePoint", characters},
		{"JSON: stringify parse; URLSearchParams; querystring: stringify; Object: fromEntries; Buffer: concat", mixed},
		{"Object: keys", func(c *call) *value { return c.keys(c.arg(0)) }},
		{"Object: entries", func(c *call) *value { return c.entries(c.arg(0)) }},
		{"Object: values", func(c *call) *value { return c.sample(c.element(c.arg(0))) }},
		{"Object: assign", func(c *call) *value {
			for _, v := range c.args[min(1, len(c.args)):] {
				c.extend(c.args[0], v)
			}
			return c.arg(0)
		}},
		{"parseInt Number", toNumber},
		{"<range>", countTo},
		{"Boolean; Array: isArray; Buffer: byteLength; fs: existsSync statSync mkdirSync chmodSync; Date: now", nothing},
	}
}

func nodeProperties() []row {
	return []row{
		{"process: env; Bun: env", environment},
		{"process: argv; Deno: args", arguments},
		{"process: stdin", stdin},
		{"process: stdout stderr", console},
		{"process: execPath", constant("node")},
		{"process: platform arch version", machine("system")},
		{"import.meta: url filename", func(c *call) *value { return c.ownPath() }},
		{"document: cookie", yields(fact.Captured, "cookies")},
	}
}

func newPromise(c *call) *value {
	promise := c.value(value{})
	c.invoke(c.node, c.arg(0), c.value(value{stream: &stream{kind: promiseStream, target: promise}}))
	return promise
}
