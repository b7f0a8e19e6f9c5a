package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

func quote(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}

// send writes one server-sent event, named after its type if it has one.
func send(w io.Writer, format string, args ...any) {
	data := fmt.Sprintf(format, args...)
	if name := gjson.Get(data, "type").Str; name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
}

// text flattens content that is a string or a list of parts.
func text(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str + "\n"
	}
	var out strings.Builder
	for _, part := range content.Get("#.text").Array() {
		out.WriteString(part.Str + "\n")
	}
	return out.String()
}

func names(list gjson.Result) []string {
	var all []string
	for _, name := range list.Array() {
		all = append(all, name.Str)
	}
	return all
}

// stopReason picks a protocol's word for how a reply ends.
func (r Reply) stopReason(done, tool, refused, truncated string) string {
	switch {
	case r.Refused:
		return refused
	case r.Truncated:
		return truncated
	case r.Tool != "":
		return tool
	}
	return done
}
