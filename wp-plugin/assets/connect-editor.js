/**
 * Adds the block that connects an agent to the editor, with a preview that the server renders.
 */
( () => {
	const { createElement } = wp.element;
	wp.blocks.registerBlockType( 'selu-bridge/connect', {
		...seluBridgeConnect,
		icon: 'admin-plugins',
		category: 'widgets',
		keywords: [ 'Selu Bridge', 'MCP' ],
		edit: ( { name } ) => {
			const preview = createElement( wp.serverSideRender, { block: name } );
			return createElement( 'div', wp.blockEditor.useBlockProps(), createElement( wp.components.Disabled, null, preview ) );
		},
	} );
} )();
