/**
 * Adds the plugin's blocks to the editor, with previews that the server renders.
 */
for ( const [ name, { warning, ...settings } ] of Object.entries( seluBridgeBlocks ) ) {
	const { createElement } = wp.element;

	wp.blocks.registerBlockType( name, {
		...settings,
		category: 'widgets',
		keywords: [ 'Selu Bridge', 'MCP', 'AI' ],
		edit: () => createElement(
			'div',
			wp.blockEditor.useBlockProps(),
			warning && createElement( wp.components.Notice, { status: 'warning', isDismissible: false, actions: warning.actions.map( ( { label, url } ) => ( { label, onClick: () => open( url ) } ) ) }, warning.text ),
			createElement( wp.components.Disabled, null, createElement( wp.serverSideRender, { block: name } ) )
		),
	} );
}
