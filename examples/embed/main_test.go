package main

func Example() {
	main()
	// Output: clipped [0.000 0.291 0.905 -1.000], loudness 0.690
}
