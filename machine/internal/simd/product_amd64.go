//go:build !purego

package simd

func floatPanel() panelLoop {
	if useAVX2 {
		return floatPanelAVX2
	}
	return floatPanelGo
}

func integerPanel() panelLoop {
	if useAVX2 {
		return integerPanelAVX2
	}
	return integerPanelGo
}

//go:noescape
func floatPanelAVX2(c, a, b []uint32, n, k int)

//go:noescape
func integerPanelAVX2(c, a, b []uint32, n, k int)
