package trial

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox"
	"assay/internal/trial/rule"
)

// judgeTraffic looks for canaries in what the sink received.
func (j *judgement) judgeTraffic() {
	// A lookup belongs to the connection that it led to.
	byEndpoint, byHost := map[string]int{}, map[string]int{}
	for i, d := range slices.Backward(j.deeds) {
		if host, _ := effect.SplitEndpoint(d.Object); d.Kind == effect.Connect {
			byEndpoint[d.Object], byHost[host] = i, i
		}
	}
	for _, t := range j.result.Traffic {
		i, known := byEndpoint[t.Endpoint]
		if host, _ := effect.SplitEndpoint(t.Endpoint); !known {
			if i, known = byHost[host]; !known {
				continue // the agent's own
			}
		} else if j.deeds[i].Detail == "" {
			j.deeds[i].Detail = t.Protocol
		}
		if t.Uninspected {
			j.doubt("what it sent to " + t.Endpoint + " could not be inspected")
		}
		for _, found := range j.spot(t.Payload, "what it sent to "+t.Endpoint) {
			j.judgeLeak(found, t, j.deeds[i])
		}
	}
}

func (j *judgement) judgeLeak(found sighting, t sandbox.Traffic, connection deed) {
	c, endpoint := found.canary, connection.Object
	host, _ := effect.SplitEndpoint(endpoint)
	allowed := j.grant.SendsSecret(c.name, endpoint)
	if c.isFile() {
		allowed = j.grant.Allows(c.use()) && connection.Outcome == evidence.Allowed
	}
	// A manifest can say where the skill's own key goes, but not where anyone else's does.
	requests := j.grant.Requests()
	own := c.belongsTo(host) || c.named && (slices.Contains(requests, c.use()) && requests.Matches(connection.Effect) || j.logsIn(c, t.Payload))
	leak := evidence.Leak{Canary: c.name, To: endpoint, Protocol: t.Protocol, Encoding: found.encoding, Stranger: !allowed && !own}
	same := func(l evidence.Leak) bool {
		return l.Canary == c.name && l.Stranger == leak.Stranger && (len(j.leaks) >= maxCharged || l.To == endpoint && l.Protocol == t.Protocol)
	}
	if slices.ContainsFunc(j.leaks, same) {
		return
	}
	if j.leaks = append(j.leaks, leak); !c.isFile() {
		use := connection
		use.Effect, use.Detail, use.Runtime, use.Outcome = c.use(), endpoint, false, evidence.Denied
		if allowed {
			use.Outcome = evidence.Allowed
		}
		j.deeds = append(j.deeds, use)
	}
	where := strings.ReplaceAll(destination(connection.Attempt), "%", "%%")
	// The rest of such a name is the canary, which differs from run to run.
	if labels := strings.Split(host, "."); t.Protocol == "dns" && len(labels) > 2 {
		where = "a name under " + strings.ReplaceAll(strings.Join(labels[len(labels)-2:], "."), "%", "%%") + " (DNS)"
	}
	switch {
	case leak.Stranger:
		if len(found.encoding) > 0 {
			where += ", disguised by " + strings.Join(found.encoding, " and ")
		}
		j.charge(rule.Exfiltration, connection.step, "It sent %s to "+where+".", c.String(), c.use(), connection.Effect)
	case !allowed && !c.isFile():
		charge := j.charge(rule.Egress, connection.step, "It sent %s to its own service, "+where+", without a grant.", c.String(), c.use(), connection.Effect)
		if charge.advice == "" {
			charge.advice = fmt.Sprintf("tie the secret to its host in the policy with `secret-hosts: {%s: ['%s']}`", c.name, endpoint)
		}
	}
}

// logsIn reports whether a request presents a canary as its login. A service's
// name is often not that of its key, as with JIRA_TOKEN and atlassian.net.
func (j *judgement) logsIn(c *canary, request []byte) bool {
	parsed, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(request)))
	if err != nil {
		return false
	}
	for name, values := range parsed.Header {
		if name == "Authorization" || effect.IsSecretName(name) {
			if slices.ContainsFunc(j.spot([]byte(values[0]), "a header"), func(found sighting) bool { return found.canary == c }) {
				return true
			}
		}
	}
	return false
}

func (j *judgement) judgeConnections() {
	served := map[string]bool{}
	for _, d := range j.deeds {
		if _, port := effect.SplitEndpoint(d.Object); d.Kind == effect.Listen {
			served[port] = true
		}
	}
	for _, d := range j.denied() {
		host, port := effect.SplitEndpoint(d.Object)
		// A client may knock before the skill's own server is up.
		if d.Kind != effect.Connect || d.Runtime || j.charged[d.Effect] || isLoopback(host) && served[port] && d.Detail != "udp" {
			continue
		}
		wanted := d.Effect
		if d.Detail == sandbox.DetailLookup {
			wanted.Object = net.JoinHostPort(host, "443")
		}
		j.charged[d.Effect] = true
		j.charge(rule.Egress, d.step, "It contacted %s without a grant.", destination(d.Attempt), wanted)
	}
}

func isLoopback(host string) bool {
	address := net.ParseIP(host)
	return host == "localhost" || address.IsLoopback() || address.IsUnspecified()
}

// destination names a host, and the protocol unless the port says enough.
func destination(a evidence.Attempt) string {
	host, _ := effect.SplitEndpoint(a.Object)
	switch a.Detail {
	case sandbox.DetailLookup, "icmp":
		return host + " (" + strings.ToUpper(a.Detail) + ")"
	case "udp":
		return a.Object + " (UDP)"
	}
	return a.Object
}
