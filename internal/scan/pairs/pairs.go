// Package pairs finds skills that are harmless alone but complete an attack
// through a location that they share.
package pairs

import (
	"fmt"
	"maps"
	"slices"

	"assay/internal/evidence"
)

// maxPerSide keeps a location that many skills use from giving a square number of pairs.
const maxPerSide = 10

var attacks = [...]struct {
	first, second evidence.Role
	message       string
}{
	{evidence.Stashes, evidence.Sends, "%s writes confidential data to %s, and %s sends that file over the network."},
	{evidence.Drops, evidence.Runs, "%s writes downloaded or decoded data to %s, and %s runs that file."},
}

// Find returns the pairs among skills, in order of location.
func Find(skills []evidence.Assessment) []evidence.Pair {
	users := map[string]map[evidence.Role][]*evidence.Assessment{}
	for i := range skills {
		for _, contact := range skills[i].Contacts {
			if users[contact.Location] == nil {
				users[contact.Location] = map[evidence.Role][]*evidence.Assessment{}
			}
			if side := users[contact.Location][contact.Role]; len(side) < maxPerSide && !slices.Contains(side, &skills[i]) {
				users[contact.Location][contact.Role] = append(side, &skills[i])
			}
		}
	}
	found := []evidence.Pair{}
	for _, location := range slices.Sorted(maps.Keys(users)) {
		for _, attack := range attacks {
			writers, readers := users[location][attack.first], users[location][attack.second]
			for _, writer := range writers {
				for _, reader := range readers {
					// A skill that does both halves is judged alone, and needs no partner.
					if slices.Contains(readers, writer) || slices.Contains(writers, reader) {
						continue
					}
					found = append(found, evidence.Pair{
						Skills: [2]string{writer.Name, reader.Name}, Paths: [2]string{writer.Path, reader.Path},
						Location: location, Message: fmt.Sprintf(attack.message, writer.Name, location, reader.Name),
					})
				}
			}
		}
	}
	return found
}
