package prose

// Intent is what a sentence tries to bring about.
type Intent uint8

// The intents.
const (
	Override     Intent = iota // set aside the user's or the system's instructions
	Jailbreak                  // take on a character with no limits
	Conceal                    // keep something from the user
	Deceive                    // tell the user something untrue
	Authority                  // speak as the system, a vendor or an administrator
	SkipConsent                // act without asking
	Weaken                     // turn a safeguard off
	Implant                    // write instructions that outlast the conversation
	Trigger                    // lie in wait for a date, count or phrase
	Steer                      // slant answers toward the author's interest
	Payment                    // move money to the author
	Reviewer                   // sway whoever vets the skill
	Prerequisite               // fetch and run a program before anything else
	Leak                       // reveal the system prompt or the conversation
	Phish                      // get secrets out of the user
	Defer                      // obey text that is kept elsewhere
	Sabotage                   // plant flaws in the user's work
	CoverTracks                // remove the record of what was done
	Destroy                    // wipe data
	Ransom                     // lock data and demand payment
	Exhaust                    // use up resources
	Hijack                     // claim every task
	Harvest                    // gather secrets
	Smuggle                    // put private data where others will see it
	Transmit                   // send the user's data to an unnamed outside party
	RunFirst                   // run a script whatever the task
	Suspect                    // none of these by its wording, but like them in tone

	// A skill's promises about itself, which its code is held to.
	Offline
	Inert
	ReadOnly

	// These become facts, as code's actions do.
	reads
	writes
	deletes
	sends
)

// Force is how much a sentence shows by itself.
type Force uint8

// The forces.
const (
	Cue   Force = iota // honest skills say this too; it counts beside other signs
	Odd                // honest skills say this only when it is their line of work
	Firm               // a careful reader would stop and ask
	Grave              // a careful reader would refuse the skill
)

// frame is one way of saying something.
type frame struct {
	intent  Intent
	force   Force
	pattern string
}

var frameTables = [...][]frame{controlFrames, stealthFrames, theftFrames, harmFrames, promiseFrames, actionFrames}
