package evidence

// Role is the half of an attack that a skill could play at a shared location.
type Role string

// The roles. Stashes pairs with Sends, and Drops with Runs.
const (
	Stashes Role = "stashes" // writes something confidential there
	Sends   Role = "sends"   // sends what is there over the network
	Drops   Role = "drops"   // writes a download or decoded data there
	Runs    Role = "runs"    // executes what is there
)

// Contact is a location outside a skill's folder that another skill could share.
type Contact struct {
	Location string `json:"location"`
	Role     Role   `json:"role"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// Pair is two skills that complete an attack through one location.
type Pair struct {
	// Skills and Paths name the one that writes, then the one that reads.
	Skills   [2]string `json:"skills"`
	Paths    [2]string `json:"paths"`
	Location string    `json:"location"`
	Message  string    `json:"message"`
}
