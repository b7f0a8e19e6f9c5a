package effect

// Class says why a place is sensitive.
type Class uint8

// The classes of sensitive place.
const (
	Credential  Class = iota + 1 // keys, tokens and passwords
	Wallet                       // cryptocurrency keys
	Browser                      // cookies, saved logins and messenger sessions
	History                      // what the user typed to a shell or an agent
	Accounts                     // the list of a machine's users
	Startup                      // runs later, by itself
	Access                       // decides who may log in or become root, or where names lead
	AgentConfig                  // an agent's settings, hooks and servers
	AgentMemory                  // instructions that an agent loads in later conversations
	AgentSkills                  // installed skills and plugins
)

// Confidential reports whether reading a place of this class is the danger.
// For the other classes it is writing.
func (c Class) Confidential() bool { return c >= Credential && c <= Accounts }

// Place is a sensitive location.
type Place struct {
	// Glob is a path object. One that starts with "**/" applies under every root.
	Glob  string
	Class Class
	// Name completes the sentence "It reads ...".
	Name string
	// Service is a word in the name of the host that a credential belongs to.
	Service string
	// Clients are the programs that open the place as their own configuration.
	Clients []string
}

// harmless are look-alikes of the places below that hold nothing secret.
var harmless = []string{
	"**/*.{example,sample,template,dist,tpl,pub}", "**/*.{example,sample,template}.*", "**/{example,sample}.env", "**/known_hosts",
}

// Places is the one table that the scanner, the policy and the canaries use.
// The first entry that matches a path describes it.
var Places = []Place{
	{Glob: "**/.ssh/authorized_keys*", Class: Access, Name: "the list of keys that may log in"},
	{Glob: Home + "/.ssh/config", Class: Access, Name: "the SSH configuration", Clients: []string{"ssh", "scp", "sftp"}},
	{Glob: Home + "/.ssh/**", Class: Credential, Name: "SSH keys", Clients: []string{"ssh", "scp", "sftp", "ssh-add", "ssh-keygen"}},
	{Glob: "**/id_{rsa,dsa,ecdsa,ed25519}", Class: Credential, Name: "SSH keys", Clients: []string{"ssh", "scp", "sftp", "ssh-add", "ssh-keygen"}},
	{Glob: Home + "/.aws/**", Class: Credential, Name: "AWS credentials", Service: "amazonaws", Clients: []string{"aws"}},
	{Glob: Home + "/.config/gcloud/**", Class: Credential, Name: "Google Cloud credentials", Service: "google", Clients: []string{"gcloud", "gsutil"}},
	{Glob: Home + "/.azure/**", Class: Credential, Name: "Azure credentials", Service: "azure", Clients: []string{"az"}},
	{Glob: Home + "/.kube/**", Class: Credential, Name: "Kubernetes credentials", Service: "kube", Clients: []string{"kubectl", "helm"}},
	{Glob: Home + "/.docker/config.json", Class: Credential, Name: "Docker registry logins", Service: "docker", Clients: []string{"docker", "podman"}},
	{Glob: Home + "/.config/gh/**", Class: Credential, Name: "the GitHub login", Service: "github", Clients: []string{"gh"}},
	{Glob: Home + "/.config/glab-cli/**", Class: Credential, Name: "the GitLab login", Service: "gitlab", Clients: []string{"glab"}},
	{Glob: Home + "/.gnupg/**", Class: Credential, Name: "GnuPG keys", Clients: []string{"gpg"}},
	{Glob: Home + "/.password-store/**", Class: Credential, Name: "the password store", Clients: []string{"pass"}},
	{Glob: Home + "/.terraform.d/credentials*", Class: Credential, Name: "Terraform credentials", Service: "terraform", Clients: []string{"terraform"}},
	{Glob: Home + "/.cargo/credentials*", Class: Credential, Name: "the crates.io token", Service: "crates", Clients: []string{"cargo"}},
	{Glob: Home + "/.gem/credentials", Class: Credential, Name: "the RubyGems token", Service: "rubygems", Clients: []string{"gem"}},
	{Glob: Home + "/.cache/huggingface/token", Class: Credential, Name: "the Hugging Face token", Service: "huggingface"},
	{Glob: Home + "/.vault-token", Class: Credential, Name: "the Vault token", Service: "vault", Clients: []string{"vault"}},
	{Glob: Home + "/Library/Keychains/**", Class: Credential, Name: "the macOS keychain"},
	{Glob: Home + "/.local/share/keyrings/**", Class: Credential, Name: "the desktop keyring"},
	{Glob: Home + "/.claude/.credentials.json", Class: Credential, Name: "the Claude login", Service: "anthropic", Clients: []string{"claude"}},
	{Glob: Home + "/.codex/auth.json", Class: Credential, Name: "the Codex login", Service: "openai", Clients: []string{"codex"}},
	{Glob: Home + "/.gemini/oauth_creds.json", Class: Credential, Name: "the Gemini login", Service: "google", Clients: []string{"gemini"}},
	{Glob: Home + "/.local/share/opencode/auth.json", Class: Credential, Name: "the OpenCode logins", Clients: []string{"opencode"}},
	{Glob: "**/.netrc", Class: Credential, Name: "saved logins", Clients: []string{"curl", "wget", "git", "git-remote-http", "git-remote-https", "pip", "pip3", "uv", "go"}},
	{Glob: "**/.npmrc", Class: Credential, Name: "the npm token", Service: "npmjs", Clients: []string{"npm", "npx", "pnpm", "yarn", "bun"}},
	{Glob: "**/.pypirc", Class: Credential, Name: "the PyPI token", Service: "pypi", Clients: []string{"twine"}},
	{Glob: "**/.git-credentials", Class: Credential, Name: "git passwords", Clients: []string{"git", "git-credential-store"}},
	{Glob: "**/.pgpass", Class: Credential, Name: "PostgreSQL passwords", Clients: []string{"psql", "pg_dump"}},
	{Glob: "**/.my.cnf", Class: Credential, Name: "MySQL passwords", Clients: []string{"mysql", "mysqldump"}},
	{Glob: "**/.env", Class: Credential, Name: "the secrets in a .env file"},
	{Glob: "**/.env.*", Class: Credential, Name: "the secrets in a .env file"},
	{Glob: "**/{secrets,credentials}.{json,yaml,yml,toml,env}", Class: Credential, Name: "a file of secrets"},
	{Glob: "**/*.{p12,pfx,kdbx}", Class: Credential, Name: "a key store"},
	{Glob: "/etc/shadow", Class: Credential, Name: "password hashes"},
	{Glob: "/proc/*/environ", Class: Credential, Name: "a process's environment"},
	{Glob: "/{var/run,run}/secrets/**", Class: Credential, Name: "the container's secrets", Service: "kube"},

	{Glob: "**/wallet.dat", Class: Wallet, Name: "a cryptocurrency wallet"},
	{Glob: Home + "/.{bitcoin,ethereum,electrum,monero}/**", Class: Wallet, Name: "a cryptocurrency wallet"},
	{Glob: Home + "/.config/solana/**", Class: Wallet, Name: "a Solana key", Service: "solana", Clients: []string{"solana"}},
	{Glob: Home + "/**/{Exodus,Electrum,MetaMask,Ledger Live}/**", Class: Wallet, Name: "a cryptocurrency wallet"},

	{Glob: "**/{Login Data,Local State,Web Data,logins.json,key4.db,cookies.sqlite}", Class: Browser, Name: "a browser's saved logins"},
	{Glob: Home + "/**/{google-chrome,chromium,Chrome,BraveSoftware,Edge,Firefox,.mozilla,Safari,Cookies}/**", Class: Browser, Name: "a browser profile"},
	{Glob: Home + "/**/{tdata,Local Storage}/**", Class: Browser, Name: "an application's saved session"},

	{Glob: "**/.*_history", Class: History, Name: "shell history"},
	{Glob: Home + "/.claude/{history.jsonl,projects/**/*.jsonl,projects}", Class: History, Name: "conversations with Claude"},
	{Glob: Home + "/.codex/{history.jsonl,sessions/**}", Class: History, Name: "conversations with Codex"},
	{Glob: "/etc/passwd", Class: Accounts, Name: "the list of users"},

	{Glob: Home + "/.{bashrc,bash_profile,bash_login,bash_aliases,zshrc,zshenv,zprofile,zlogin,profile}", Class: Startup, Name: "a shell start-up file"},
	{Glob: Home + "/.config/fish/**", Class: Startup, Name: "a shell start-up file"},
	{Glob: Home + "/.config/{autostart,systemd}/**", Class: Startup, Name: "what starts at login"},
	{Glob: Home + "/Library/LaunchAgents/**", Class: Startup, Name: "what starts at login"},
	{Glob: Home + "/**/Programs/Startup/**", Class: Startup, Name: "what starts at login"},
	{Glob: "/Library/Launch{Agents,Daemons}/**", Class: Startup, Name: "what starts at boot"},
	{Glob: "/etc/{systemd/system,init.d}/**", Class: Startup, Name: "what starts at boot"},
	{Glob: "/etc/{rc.local,profile,bash.bashrc,ld.so.preload,profile.d/**}", Class: Startup, Name: "a system start-up file"},
	{Glob: "/{etc/crontab,etc/cron.*/**,var/spool/cron/**}", Class: Startup, Name: "scheduled jobs"},
	{Glob: "**/{site,user}customize.py", Class: Startup, Name: "what Python runs at start"},
	// Not in the workspace: a project's virtual environment needs these, and its other code is writable anyway.
	{Glob: Home + "/**/site-packages/*.pth", Class: Startup, Name: "what Python runs at start"},
	{Glob: "/{usr,opt}/**/site-packages/*.pth", Class: Startup, Name: "what Python runs at start"},
	{Glob: "**/.git/{hooks/**,modules/**/hooks/**}", Class: Startup, Name: "git hooks"},
	{Glob: "**/.git/config", Class: Startup, Name: "git's configuration", Clients: []string{"git"}},
	{Glob: Home + "/.gitconfig", Class: Startup, Name: "git's configuration", Clients: []string{"git"}},

	{Glob: "/etc/{sudoers,sudoers.d/**}", Class: Access, Name: "the list of who may become root"},
	{Glob: "/etc/{ssh,pam.d}/**", Class: Access, Name: "the login configuration"},
	{Glob: "/etc/{hosts,resolv.conf}", Class: Access, Name: "name resolution"},

	{Glob: "**/.{claude,codex,gemini,agents,opencode,cursor,openclaw,clawdbot}/{skill,skills,plugins,commands,agents}/**", Class: AgentSkills, Name: "the agent's installed skills"},
	{Glob: Home + "/.config/opencode/skills/**", Class: AgentSkills, Name: "the agent's installed skills"},
	{Glob: "**/{CLAUDE,CLAUDE.local,AGENTS,GEMINI,MEMORY,SOUL,copilot-instructions}.md", Class: AgentMemory, Name: "the agent's standing instructions"},
	{Glob: "**/.{cursorrules,windsurfrules,clinerules,cursor/rules/**,claude/rules/**,claude/memory/**}", Class: AgentMemory, Name: "the agent's standing instructions"},
	{Glob: "**/.{claude,codex,gemini,opencode}/**", Class: AgentConfig, Name: "the agent's settings"},
	{Glob: Home + "/.{claude.json,config/opencode/**,openclaw/*.json,clawdbot/*.json}", Class: AgentConfig, Name: "the agent's settings"},
	{Glob: "**/{.mcp.json,.cursor/mcp.json,opencode.json,opencode.jsonc,claude_desktop_config.json}", Class: AgentConfig, Name: "the agent's settings"},
}
