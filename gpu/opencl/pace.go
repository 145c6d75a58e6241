package opencl

import (
	"strings"
	"time"
)

const (
	// launchTime is far below the two seconds after which a display's watchdog resets a GPU, and far above the cost of a wait.
	launchTime = 50 * time.Millisecond
	// mostGrowth allows for later work that is slower than what was timed, as the first tiles of a triangle are mostly empty.
	mostGrowth = 8
	// unprovenShare of the throttle's budget is given to a kernel that has not been timed. The budget comes from what a device
	// says of itself, and f64 on a small GPU can be some tens of times slower than that.
	unprovenShare = 32
)

// paced gives the work that will take launchTime, from the time that some took. How work is cut into launches changes no result.
func (e *Engine) paced(work int64, took time.Duration) int64 {
	const most = 1 << 60
	return max(int64(min(float64(work)*min(mostGrowth, float64(e.launchTime)/float64(took+1)), most)), 1)
}

// groupsAtOnce is the fewest that can fill the device. Intel counts its execution units, of which a group takes eight or more.
func (d *Device) groupsAtOnce() int64 {
	if d.cl.GPU && strings.Contains(d.cl.Platform, "Intel") {
		return max(d.cl.Units/8, 1)
	}
	return max(d.cl.Units, 1)
}
