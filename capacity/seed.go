package capacity

// Salts keep apart the streams that one seed yields, so that, say, the order of ids says nothing of who goes first.
const (
	saltInstance uint64 = iota + 1
	saltVictim
	saltZone
	saltToken
)

// draw returns the nth number of a stream. Different n give different numbers.
func (g *Group) draw(salt uint64, n int) uint64 {
	return draw(g.constants.seed, salt, n)
}

func draw(seed, salt uint64, n int) uint64 {
	return mix(seed + salt<<56 + uint64(n))
}

// drawNear is draw for an instance's place in an order. Past the first thousand, each run of 64 shares its leading bits,
// so that a step over a huge group walks the trees in runs that stay in the processor's cache.
func drawNear(seed, salt uint64, serial int) uint64 {
	const scattered, run, own = 1024, 64, 1<<52 - 1
	number := draw(seed, salt, serial)
	if serial < scattered {
		return number
	}
	return draw(^seed, salt, serial/run)&^own | number&own
}

// hashText mixes text into a hash.
func hashText(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = mix(hash + uint64(text[i]))
	}
	return hash
}

// mix is the SplitMix64 step, a bijection that scatters its input.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
