package importer

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/words"
)

// mendPath reads /pets/:id as /pets/{id} if id is a path parameter, and names any other that the path lacks.
func (op *operation) mendPath(path string) string {
	for _, node := range op.node.Get("parameters").Items() {
		name := node.Get("name").Text()
		if node.Get("in").Text() != "path" || strings.Contains(path, "{"+name+"}") {
			continue
		}
		segments := strings.Split(path, "/")
		if i := slices.Index(segments, ":"+name); i >= 0 {
			segments[i] = "{" + name + "}"
			path = strings.Join(segments, "/")
			op.note("the :%s in its path is read as {%s}", name, name)
		} else {
			op.note("the path parameter %s is left out, since the path has no place for it", name)
		}
	}
	return path
}

// isPlaceholder reports whether a host stands for one that the reader is to fill in. Calls must not go there, since
// they carry credentials, and somebody may own such a name.
func isPlaceholder(host string) bool {
	host = strings.ToLower(host)
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	last := len(labels) - 1
	if labels[last] == "example" || labels[last] == "invalid" || last > 0 && labels[last-1] == "example" || strings.ContainsAny(host, "<>$*") {
		return true
	}
	things := []string{"domain", "subdomain", "company", "org", "organization", "host", "hostname", "server", "site", "instance", "tenant", "store", "shop"}
	return slices.ContainsFunc(labels, func(label string) bool {
		joined := strings.Join(words.Runs(label), "")
		thing, isMine := strings.CutPrefix(joined, "my")
		return strings.HasPrefix(label, "your-") || strings.HasPrefix(label, "your_") ||
			strings.HasPrefix(joined, "your") && slices.Contains(things, joined[len("your"):]) || isMine && slices.Contains(things, thing) ||
			slices.Contains([]string{"hostname", "subdomain", "changeme", "placeholder"}, joined)
	})
}
