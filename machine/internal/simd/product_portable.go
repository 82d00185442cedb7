//go:build !amd64 || purego

package simd

func floatPanel() panelLoop { return floatPanelGo }

func integerPanel() panelLoop { return integerPanelGo }
