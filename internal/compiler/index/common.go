package index

// The words that say little about which tool is wanted.
const (
	linkWords = `then also and finally lastly additionally afterwards afterward furthermore`

	fillerWords = `a about above after again against all am an any anything are as at be because been before being below
		between both but by can cannot could d did didn do does doesn doing don down during each either else etc even
		ever every few for from further had has have having he her here hers herself him himself his how however i if in
		into is isn it its itself just let lets ll m may me might more most much must my myself no nor not of off on once
		only onto or other ought our ours ourselves out over own per re s same shall she should so some something such t
		than that the their theirs them themselves there these they this those through thus to too under until up upon
		us ve very via was we were what whatever when where whether which while who whom whose why will with within
		without would yet you your yours yourself yourselves
		please kindly want wants wanted need needs needed like hi hello hey thanks thank able possible wondering really
		specifically
		的 了 请 帮我 帮忙 请问 一下 一个 可以 我想 我要 我们 我的 什么 怎么 如何 这个 那个 谢谢`

	weakWords = `help tell give show know provide get find look looking make use using used try trying interested assist
		assistance information first next now one good best new specific given based particular certain various different
		available way well many sure go going take thing things include including related regarding detailed current
		currently tool
		de la le les des du un une et est pour avec el los las una y en por para con que del der das und ein eine mit
		fur ist ich il di che um uma`
)
