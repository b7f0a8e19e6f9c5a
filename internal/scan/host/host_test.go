package host

import "testing"

func TestRiskOf(t *testing.T) {
	for address, want := range map[string]Risk{
		"https://api.example.com/v1":                      None,
		"http://localhost:8080":                           None,
		"http://192.168.1.4:9000":                         None,
		"https://*:*/sync":                                None,
		"https://discord.com/api/webhooks/*":              None,
		"https://notwebhook.site":                         None,
		"http://example.com/a":                            Plain,
		"https://example.com:4444":                        OddPort,
		"https://203.0.113.7/a":                           RawIP,
		"http://[2001:db8::1]/a":                          RawIP,
		"http://3405803783/a":                             RawIP,
		"https://github.com@203.0.113.7/a":                RawIP,
		"https://A.Webhook.Site./a":                       Collector,
		"https://discord.com/api/webhooks/100000000000/a": ChatHook,
	} {
		if got := RiskOf(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestIsKnownInstaller(t *testing.T) {
	for address, want := range map[string]bool{
		"https://astral.sh/uv/install.sh":                             true,
		"https://raw.githubusercontent.com/nvm-sh/nvm/v1/install.sh":  true,
		"http://astral.sh/uv/install.sh":                              false,
		"https://astral.sh.example.net/install.sh":                    false,
		"https://raw.githubusercontent.com/example/nvm-sh/install.sh": false,
		"https://raw.githubusercontent.com/nvm-sh/../example/a/b.sh":  false,
		"https://storage.googleapis.com/example/install.sh":           false,
		"https://huggingface.co/example/model/install.sh":             false,
	} {
		if got := IsKnownInstaller(address); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}
