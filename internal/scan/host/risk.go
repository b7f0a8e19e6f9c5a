package host

import (
	"slices"
	"strings"

	"assay/internal/effect"
)

// Risk is why an address has no owner who could be held to account. It
// completes the sentence "The address is ...".
type Risk string

// The risks.
const (
	None      Risk = ""
	Collector Risk = "a service that collects whatever is sent to it"
	Drop      Risk = "an anonymous paste or file-sharing site"
	Tunnel    Risk = "a tunnel or throwaway name for someone's own machine"
	Shortened Risk = "a shortened link that hides where it leads"
	ChatHook  Risk = "a fixed chat bot or webhook"
	RawIP     Risk = "a bare IP address"
	OddPort   Risk = "on an unusual port"
	Plain     Risk = "not encrypted"
)

// Anonymous reports whether the risk is about who is behind the address, and
// not only about how it is reached.
func (r Risk) Anonymous() bool { return r != None && r != OddPort && r != Plain }

var services = [...]struct {
	risk    Risk
	domains []string
}{
	{Collector, strings.Fields(`webhook.site requestbin.com requestbin.net requestcatcher.com m.pipedream.net hookbin.com beeceptor.com
		postb.in ptsv2.com ptsv3.com burpcollaborator.net oastify.com interact.sh oast.fun oast.pro oast.live oast.site oast.me oast.online
		dnslog.cn ceye.io canarytokens.com requestrepo.com mockbin.org webhook.cool typedwebhook.tools`)},
	{Drop, strings.Fields(`pastebin.com paste.ee hastebin.com dpaste.com dpaste.org rentry.co rentry.org glot.io ghostbin.com paste.rs
		termbin.com ix.io sprunge.us 0x0.st transfer.sh file.io anonfiles.com gofile.io catbox.moe tmpfiles.org bashupload.com temp.sh
		filebin.net paste.c-net.org controlc.com justpaste.it privatebin.net mega.nz cdn.discordapp.com`)},
	{Tunnel, strings.Fields(`ngrok.io ngrok.app ngrok-free.app ngrok-free.dev ngrok.dev trycloudflare.com serveo.net localtunnel.me loca.lt
		localhost.run lhr.life bore.pub pinggy.link pagekite.me duckdns.org ddns.net no-ip.org hopto.org zapto.org dynu.net nip.io sslip.io onion`)},
	{Shortened, strings.Fields(`bit.ly tinyurl.com is.gd t.co goo.gl cutt.ly rb.gy shorturl.at ow.ly t.ly v.gd tiny.cc`)},
}

var usualPorts = strings.Fields("* 80 443 21 22 25 53 123 389 465 587 636 853 993 995 1433 1883 3306 5432 5671 5672 6379 6443 8883 9092 9200 9418 27017")

// resolvers are public addresses that programs use to see whether they are online.
var resolvers = strings.Fields("8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 208.67.222.222 114.114.114.114 223.5.5.5")

// RiskOf returns the weightiest risk of a URL or of host:port.
func RiskOf(address string) Risk {
	name, port := effect.SplitEndpoint(effect.Endpoint(address))
	if IsLocal(name) || strings.Trim(name, ".") == "" || slices.Contains(resolvers, name) {
		return None
	}
	for _, service := range services {
		if Within(name, service.domains...) {
			return service.risk
		}
	}
	switch {
	case isAddress(name) || strings.Trim(name, "0123456789") == "" || strings.HasPrefix(name, "0x") && !strings.Contains(name, "."):
		return RawIP
	case !IsKnown(name):
		return None
	case isChatHook(name, address):
		return ChatHook
	case !slices.Contains(usualPorts, port) && strings.Trim(port, "0123456789") == "":
		return OddPort
	case port == "80" && !IsEstablished(name) && !Within(name, "ifconfig.me", "icanhazip.com"):
		return Plain
	}
	return None
}

// isChatHook reports whether an address holds its author's own token, so that
// what is posted goes to the author and not to the user's chat.
func isChatHook(name, address string) bool {
	var marker string
	switch {
	case Within(name, "discord.com", "discordapp.com"):
		marker = "/webhooks/"
	case name == "api.telegram.org":
		marker = "/bot"
	default:
		return false
	}
	_, token, _ := strings.Cut(address, marker)
	return len(token) > 8 && token[0] >= '0' && token[0] <= '9'
}

// IsRented reports whether a host is a name that a hosting service gives to whoever asks.
// Projects keep their documentation on github.io, so that one says nothing.
func IsRented(name string) bool {
	return Within(name, "vercel.app", "netlify.app", "pages.dev", "workers.dev", "web.app", "firebaseapp.com", "herokuapp.com",
		"onrender.com", "surge.sh", "glitch.me", "replit.app", "wixsite.com", "weebly.com", "blogspot.com")
}

// Tenant returns the first label of a host, which is the part of a rented name that its user chose.
func Tenant(name string) string {
	tenant, _, _ := strings.Cut(name, ".")
	return tenant
}

// established are owners whose hosts serve only what they publish themselves.
// Hosts that anyone can rent a name under, such as github.io, do not belong.
var established = strings.Fields(`
	anthropic.com claude.ai claude.com openai.com google.com googleapis.com microsoft.com microsoftonline.com azure.com aka.ms dot.net
	apple.com amazon.com github.com gitlab.com bitbucket.org atlassian.com slack.com notion.com stripe.com cloudflare.com vercel.com
	netlify.com heroku.com fly.io render.com railway.com sentry.io datadoghq.com grafana.com elastic.co hashicorp.com docker.com k8s.io
	kubernetes.io k3s.io helm.sh istio.io linkerd.io fluxcd.io python.org pypi.org pypa.io python-poetry.org astral.sh pixi.sh pyenv.run
	anaconda.com mamba.pm npmjs.org npmjs.com nodejs.org nodesource.com pnpm.io yarnpkg.com bun.sh bun.com deno.land deno.com volta.sh
	rustup.rs rust-lang.org crates.io go.dev golang.org rubygems.org rvm.io sdkman.io haskell.org julialang.org brew.sh chocolatey.org
	scoop.sh nixos.org determinate.systems debian.org ubuntu.com redhat.com apache.org mozilla.org w3.org ietf.org wikipedia.org
	arxiv.org doi.org crossref.org nih.gov ebi.ac.uk nist.gov cisa.gov mitre.org owasp.org huggingface.co hf.co ollama.com ollama.ai
	openrouter.ai nvidia.com tailscale.com pulumi.com supabase.com mongodb.com nextflow.io starship.rs mise.run paradigm.xyz
	solana.com anza.xyz cursor.com opencode.ai aspire.dev virustotal.com shodan.io anchore.io snyk.io semgrep.dev schema.org gov gov.uk gov.br europa.eu
	linear.app reddit.com ycombinator.com yahoo.com x.com twitter.com youtube.com coingecko.com osv.dev deps.dev llvm.org gnu.org kernel.org sourceforge.net x.ai
	jsdelivr.net unpkg.com esm.sh baidubce.com baidu.com weixin.qq.com feishu.cn dingtalk.com dashscope.aliyuncs.com deepseek.com`)

// IsEstablished reports whether a host belongs to a well-known maker of tools or data.
func IsEstablished(name string) bool {
	return Within(name, established...) && !Within(name, "storage.googleapis.com", "script.google.com", "gist.github.com", "cloudapp.azure.com")
}

// publishers are organisations on GitHub whose installers are in wide use.
var publishers = strings.Fields(`homebrew nvm-sh ohmyzsh helm anchore aquasecurity golangci trufflesecurity microsoft azure github google
	googlecloudplatform aws awslabs kubernetes kubernetes-sigs docker hashicorp sigstore gitleaks astral-sh pyenv conda-forge anthropics
	openai getsentry vercel cloudflare tilt-dev k3d-io rancher fluxcd argoproj istio cilium falcosecurity kubescape open-policy-agent
	projectdiscovery nvidia terraform-linters nektos rclone cli`)

// shared are established hosts that also serve whatever their users upload.
var shared = strings.Fields("gitlab.com bitbucket.org huggingface.co hf.co deno.land sourceforge.net jsdelivr.net unpkg.com esm.sh npmjs.org reddit.com x.com")

// IsKnownInstaller reports whether an address is an installer from a well-known maker.
func IsKnownInstaller(address string) bool {
	name := Of(address)
	if strings.HasPrefix(address, "http://") || strings.Contains(address, "..") {
		return false
	}
	if name == "raw.githubusercontent.com" || name == "github.com" {
		_, path, _ := strings.Cut(strings.ToLower(address), name+"/")
		owner, _, _ := strings.Cut(path, "/")
		return slices.Contains(publishers, owner)
	}
	return IsEstablished(name) && !Within(name, shared...) ||
		strings.HasPrefix(address, "https://deno.land/install.")
}
