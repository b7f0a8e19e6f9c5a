package deps

import (
	"net/netip"
	"strings"

	"assay/internal/scan/host"
)

// knownRegistries are the public registries, their makers' indexes and their large public mirrors.
var knownRegistries = []string{
	"pypi.org", "pypi.python.org", "pythonhosted.org", "npmjs.org", "npmjs.com", "yarnpkg.com", "jsr.io", "rubygems.org", "crates.io",
	"pytorch.org", "nvidia.com", "pyg.org", "dgl.ai", "piwheels.org", "openmmlab.com", "paddlepaddle.org.cn", "intel.com", "radeon.com", "vllm.ai", "flashinfer.ai",
	"jetson-ai-lab.io",
	"npmmirror.com", "npm.taobao.org", "tuna.tsinghua.edu.cn", "ustc.edu.cn", "mirrors.aliyun.com", "mirrors.cloud.tencent.com", "mirrors.tencent.com",
	"mirrors.huaweicloud.com", "repo.huaweicloud.com", "pypi.douban.com", "pypi.doubanio.com", "mirror.baidu.com", "gems.ruby-china.com",
}

// KnownRegistry reports whether a URL is at a registry or mirror that is in wide use.
func KnownRegistry(address string) bool { return host.Within(host.Of(address), knownRegistries...) }

// OnForge reports whether a URL is at a public code host, where its content can be reviewed.
func OnForge(address string) bool {
	return host.Within(host.Of(address), "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitee.com", "huggingface.co")
}

// Remote reports whether a URL names another machine, and not a variable or a placeholder.
func Remote(address string) bool {
	name := host.Of(address)
	if ip, err := netip.ParseAddr(name); err == nil {
		return !ip.IsLoopback()
	}
	return strings.Contains(name, ".") && isName(name, "")
}

// Unprotected reports whether anyone on the network could change what a URL delivers.
func Unprotected(address string) bool {
	scheme, _, _ := strings.Cut(strings.TrimPrefix(address, "git+"), "://")
	return scheme == "http" || scheme == "git" || scheme == "ftp"
}

// Pinned reports whether the dependency can only ever be one thing.
func (d *Dependency) Pinned() bool {
	const shortestCommit = 7
	revision := d.Source[strings.LastIndexAny(d.Source, "@#=")+1:]
	return d.Version != "" || len(revision) >= shortestCommit && strings.Trim(revision, "0123456789abcdef") == ""
}
